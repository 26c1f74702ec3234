package dev.edgewise.node.drivers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.ByteSize;
import java.io.FileOutputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's log. No write fails: what cannot be kept is dropped, and the log says so. Any
 * thread but the loop may write.
 */
final class LogWriter extends TaskLog {
  private final String name;
  private final LogSpace space;
  private final long maxBytes;
  private final Runnable afterClose;

  // All guarded by this. A stream, not a channel, which an interrupt would close.
  private @Nullable FileOutputStream file;
  private long size;
  private long reserved;
  private boolean atLineStart = true;
  private boolean truncated;
  private boolean closed;

  LogWriter(String name, LogSpace space, long maxBytes, Runnable afterClose) {
    this.name = name;
    this.space = space;
    this.maxBytes = maxBytes;
    this.afterClose = afterClose;
  }

  synchronized long size() {
    return size;
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    if (truncated || closed) {
      return;
    }
    int kept = (int) Math.min(length, Math.max(0, maxBytes - size));
    if (!space.reserve(kept)) {
      truncate("the node's space for logs is used up");
      return;
    }
    reserved += kept;
    if (!append(bytes, offset, kept)) {
      truncate("the node could not write to its disk");
    } else if (kept < length) {
      truncate("a log holds at most " + new ByteSize(maxBytes));
    }
  }

  @Override
  synchronized void note(String text) {
    if (!closed) {
      byte[] bytes = ((atLineStart ? "" : "\n") + "[edgewise: " + text + "]\n").getBytes(UTF_8);
      append(bytes, 0, bytes.length);
    }
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    if (file == null) {
      space.delete(name);
    } else {
      try {
        file.close();
      } catch (IOException e) {
        space.report(e);
      }
    }
    if (file != null || reserved > 0) {
      space.finish(name, size, reserved);
    }
    afterClose.run();
  }

  private void truncate(String cause) {
    truncated = true;
    note("output truncated: " + cause);
  }

  private boolean append(byte[] bytes, int offset, int length) {
    if (length == 0) {
      return true;
    }
    try {
      if (file == null) {
        space.delete(name); // A home that started afresh uses its run ids again.
        file = new FileOutputStream(space.file(name).toFile());
      }
      file.write(bytes, offset, length);
      size += length;
      atLineStart = bytes[offset + length - 1] == '\n';
      return true;
    } catch (IOException e) {
      space.report(e);
      return false;
    }
  }
}
