package dev.edgewise.node.protocol;

import java.time.Duration;
import java.time.Instant;

/** What can be concluded from two readings of a wall clock, which may have been set in between. */
public final class WallClock {
  private static final Duration LONGEST_CREDIBLE = Duration.ofDays(365);

  private WallClock() {}

  /**
   * Returns the time that passed, for spans that no monotonic clock covers, as across a restart. A
   * span that is negative or over a year is taken for a step of the clock, and counts as nothing.
   */
  public static Duration elapsed(Instant from, Instant to) {
    Duration span = Duration.between(from, to);
    return span.isNegative() || span.compareTo(LONGEST_CREDIBLE) > 0 ? Duration.ZERO : span;
  }
}
