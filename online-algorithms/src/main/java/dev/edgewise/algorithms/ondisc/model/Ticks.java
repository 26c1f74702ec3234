package dev.edgewise.algorithms.ondisc.model;

import java.util.Arrays;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** One duration for each server of an instance. Immutable, so that many jobs can share one. */
public final class Ticks {
  /** The largest time or duration in an instance: 31 years of microseconds. */
  public static final long MAX = 1_000_000_000_000_000L;

  private final long[] byServer;

  private Ticks(long[] byServer) {
    for (long ticks : byServer) {
      if (ticks < 0 || ticks > MAX) {
        throw new IllegalArgumentException(
            "a duration must be from 0 to %d, not %d".formatted(MAX, ticks));
      }
    }
    this.byServer = byServer;
  }

  public static Ticks of(long... byServer) {
    return new Ticks(byServer.clone());
  }

  public static Ticks of(int servers, IntToLongFunction onServer) {
    long[] byServer = new long[servers];
    Arrays.setAll(byServer, onServer);
    return new Ticks(byServer);
  }

  public static Ticks zero(int servers) {
    return new Ticks(new long[servers]);
  }

  public long on(int server) {
    return byServer[server];
  }

  public int servers() {
    return byServer.length;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Ticks that && Arrays.equals(byServer, that.byServer);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(byServer);
  }

  @Override
  public String toString() {
    return Arrays.toString(byServer);
  }
}
