package dev.edgewise.cache.policy;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Request counts by fingerprint, in one block of memory that grows to a limit and then forgets. */
final class CountTable {
  /*
   * Most files are asked for rarely, so their counts are never in the processor's cache. A row of
   * 16 bytes at a hashed place costs one read from memory, where a map of objects costs five, and it
   * keeps no key alive. A fingerprint lies within WINDOW rows of its place. When those are taken the
   * table doubles, or at its limit gives up the one among them with the least recent count.
   */

  static final int ABSENT = -1;

  private static final int FINGERPRINT = 0;
  private static final int TOTAL = 4; // 0 in an empty row.
  private static final int RECENT = 8;
  private static final int PERIOD = 12; // When RECENT was written; it is halved on reading.
  private static final int NOTE = 14;
  private static final int ROW_BYTES = 16;

  private static final int WINDOW = 8;
  private static final int FIRST_ROWS = 64;

  private final int maxRows;
  private int rows = FIRST_ROWS;
  private ByteBuffer table = allocate(FIRST_ROWS);
  private int period;

  @SuppressWarnings("UnusedVariable") // Without it, the compiler would drop the reads of prefetch.
  private int prefetched;

  CountTable(int maxRows) {
    this.maxRows = maxRows;
  }

  /** Counts a request and returns its row, which is valid until the next count. */
  int count(int fingerprint) {
    int row = find(fingerprint);
    if (row == ABSENT) {
      row = claim(fingerprint);
    }
    int total = total(row);
    table.putInt(row + TOTAL, total == Integer.MAX_VALUE ? 2 : total + 1);
    table.putFloat(row + RECENT, recent(row) + 1);
    table.putShort(row + PERIOD, (short) period);
    return row;
  }

  /** Starts bringing a fingerprint's rows from memory, so that several reads can overlap. */
  void prefetch(int fingerprint) {
    int first = place(fingerprint);
    prefetched +=
        total(first)
            + total(first + WINDOW / 2 * ROW_BYTES)
            + total(first + (WINDOW - 1) * ROW_BYTES);
  }

  int find(int fingerprint) {
    int first = place(fingerprint);
    for (int row = first; row < first + WINDOW * ROW_BYTES && total(row) != 0; row += ROW_BYTES) {
      if (table.getInt(row + FINGERPRINT) == fingerprint) {
        return row;
      }
    }
    return ABSENT;
  }

  /** Returns the number of requests, which is 1 only for the first. */
  int total(int row) {
    return table.getInt(row + TOTAL);
  }

  /** Returns the requests, each weighed by a half for every halving since. */
  float recent(int row) {
    float written = table.getFloat(row + RECENT);
    int halvings = (period - table.getShort(row + PERIOD)) & 0xFFFF;
    return halvings < Long.SIZE - 1 ? written / (float) (1L << halvings) : 0;
  }

  void halveRecentCounts() {
    period++;
  }

  /** Returns the small number that the caller keeps with this row. */
  short note(int row) {
    return table.getShort(row + NOTE);
  }

  void note(int row, short note) {
    table.putShort(row + NOTE, note);
  }

  private int claim(int fingerprint) {
    int row = leastNeeded(fingerprint);
    while (total(row) != 0 && rows < maxRows) {
      grow();
      row = leastNeeded(fingerprint);
    }
    table.putInt(row + FINGERPRINT, fingerprint).putInt(row + TOTAL, 0).putFloat(row + RECENT, 0);
    return row;
  }

  private int leastNeeded(int fingerprint) {
    int first = place(fingerprint);
    int coldest = first;
    float least = Float.MAX_VALUE;
    for (int row = first; row < first + WINDOW * ROW_BYTES; row += ROW_BYTES) {
      if (total(row) == 0) {
        return row;
      }
      float recent = recent(row);
      if (recent < least) {
        least = recent;
        coldest = row;
      }
    }
    return coldest;
  }

  private void grow() {
    ByteBuffer old = table;
    rows = Math.min(2 * rows, maxRows);
    table = allocate(rows);
    for (int row = 0; row < old.capacity(); row += ROW_BYTES) {
      if (old.getInt(row + TOTAL) != 0) {
        table.put(leastNeeded(old.getInt(row + FINGERPRINT)), old, row, ROW_BYTES);
      }
    }
  }

  // Fibonacci hashing, scaled to the number of rows.
  private int place(int fingerprint) {
    return (int) ((Integer.toUnsignedLong(fingerprint * 0x9E3779B9) * rows) >>> 32) * ROW_BYTES;
  }

  private static ByteBuffer allocate(int rows) {
    return ByteBuffer.allocate((rows + WINDOW) * ROW_BYTES).order(ByteOrder.nativeOrder());
  }
}
