package dev.edgewise.node.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * A count of commits, kept beside the journal. Whatever follows damage in a log looks as if it was
 * never written; a journal with fewer commits than this mark has lost acknowledged writes.
 */
final class HighWaterMark implements Closeable {
  private final FileChannel channel;

  HighWaterMark(Path file) throws IOException {
    channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
  }

  /** Returns 0 where there is no mark, as in a restored backup. */
  static long read(Path file) throws IOException {
    byte[] bytes = Files.exists(file) ? Files.readAllBytes(file) : new byte[0];
    return bytes.length == Long.BYTES ? ByteBuffer.wrap(bytes).getLong() : 0;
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
