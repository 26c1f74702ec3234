package dev.edgewise.loadtests.stations;

import java.util.Arrays;
import java.util.function.LongConsumer;

/** The latest round trips of an emulation. Any thread may add one. */
public final class RoundTrips implements LongConsumer {
  private static final int KEPT = 100_000;

  private final long[] nanos = new long[KEPT];
  private long count;

  @Override
  public synchronized void accept(long roundTripNanos) {
    nanos[(int) (count++ % KEPT)] = roundTripNanos;
  }

  /** Returns a percentile; 0 if there has been no answer. */
  public synchronized long micros(int percent) {
    long[] sorted = Arrays.stream(nanos, 0, (int) Math.min(count, KEPT)).sorted().toArray();
    return sorted.length == 0 ? 0 : sorted[sorted.length * percent / 100] / 1_000;
  }
}
