package dev.edgewise.node.drivers;

import dev.edgewise.api.ByteSize;
import java.time.Duration;

/**
 * The latest output of an instance of a function. It is in memory, so no amount of it takes disk.
 */
final class InstanceLog extends TaskLog {
  static final ByteSize FLOOD = new ByteSize(16 << 20);
  static final Duration FLOOD_PERIOD = Duration.ofSeconds(10);

  private static final int KEPT_BYTES = 16 << 10;

  private final Runnable flooded;

  // All guarded by this, which is never held during I/O.
  private final byte[] ring = new byte[KEPT_BYTES];
  private long written;
  private long periodStartNanos = System.nanoTime();
  private long writtenBeforePeriod;
  private boolean hasFlooded;

  /**
   * The runnable is called once, on the writer's thread, if it writes more than {@link #FLOOD} in a
   * period.
   */
  InstanceLog(Runnable flooded) {
    this.flooded = flooded;
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    if (System.nanoTime() - periodStartNanos > FLOOD_PERIOD.toNanos()) {
      periodStartNanos = System.nanoTime();
      writtenBeforePeriod = written;
    }
    for (int index = Math.max(0, length - KEPT_BYTES); index < length; index++) {
      ring[(int) ((written + index) % KEPT_BYTES)] = bytes[offset + index];
    }
    written += length;
    if (!hasFlooded && written - writtenBeforePeriod > FLOOD.bytes()) {
      hasFlooded = true;
      flooded.run();
    }
  }

  @Override
  void note(String text) {
    line("[edgewise: " + text + "]");
  }

  @Override
  public void close() {}

  /** Returns how much has been written. */
  synchronized long position() {
    return written;
  }

  /** Writes what is kept from a position on, and returns the position that it has got to. */
  long copyTo(TaskLog other, long position) {
    byte[] bytes;
    long end;
    synchronized (this) {
      bytes = since(position);
      end = written;
    }
    other.write(bytes, 0, bytes.length);
    return end;
  }

  /** Returns what is kept of the output from a position on. */
  synchronized byte[] since(long position) {
    long from = Math.max(position, written - KEPT_BYTES);
    byte[] bytes = new byte[(int) (written - from)];
    for (int index = 0; index < bytes.length; index++) {
      bytes[index] = ring[(int) ((from + index) % KEPT_BYTES)];
    }
    return bytes;
  }
}
