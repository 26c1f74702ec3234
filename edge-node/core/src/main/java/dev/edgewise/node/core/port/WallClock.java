package dev.edgewise.node.core.port;

import java.time.Duration;
import java.time.Instant;

/** What can be concluded from a wall clock, which may be wrong and may be set at any time. */
public final class WallClock {
  private static final Duration LONGEST_CREDIBLE = Duration.ofDays(365);

  private static final Instant BEFORE_ANY_RELEASE = Instant.parse("2026-01-01T00:00:00Z");

  private WallClock() {}

  /** Returns whether a reading is too early to be true, as on a box that has just booted. */
  public static boolean isUnset(Instant now) {
    return now.isBefore(BEFORE_ANY_RELEASE);
  }

  /**
   * Returns the time that passed, for spans that no monotonic clock covers, as across a restart. A
   * span that is negative or over a year is taken for a step of the clock, and counts as nothing.
   */
  public static Duration elapsed(Instant from, Instant to) {
    Duration span = Duration.between(from, to);
    return span.isNegative() || span.compareTo(LONGEST_CREDIBLE) > 0 ? Duration.ZERO : span;
  }
}
