package dev.edgewise.node.journal;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * A count of commits, kept beside the journal. SQLite silently drops whatever follows a damaged
 * frame of its log; a journal with fewer commits than this mark has lost acknowledged writes.
 */
final class HighWaterMark implements Closeable {
  private final FileChannel channel;

  HighWaterMark(Path file) throws IOException {
    channel =
        FileChannel.open(
            file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
  }

  long read() throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES);
    return channel.read(bytes, 0) == Long.BYTES ? bytes.getLong(0) : 0;
  }

  /** Not synced: after a power cut the mark may be behind, but never ahead. */
  void write(long durableCommits) throws IOException {
    channel.write(ByteBuffer.allocate(Long.BYTES).putLong(0, durableCommits), 0);
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
