package dev.edgewise.node.core.port;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * Gives instants that advance with the monotonic clock, so that no step of the wall clock moves
 * them. They can be stored and compared with each other, but are not the time of day.
 */
public final class SteadyClock {
  private final Loop loop;
  private final Instant start;
  private final long startMicros;

  public SteadyClock(Loop loop, Instant start) {
    this.loop = loop;
    this.start = start;
    this.startMicros = loop.nowMicros();
  }

  public Instant now() {
    return start.plus(loop.nowMicros() - startMicros, ChronoUnit.MICROS);
  }

  /** Returns how far the wall clock is ahead of this one. */
  public Duration wallOffset() {
    return Duration.between(now(), loop.wallTime());
  }
}
