package dev.edgewise.node.core.home;

import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** How long a job waits before it is retried. */
final class BackOff {
  private static final Duration FIRST = Duration.ofSeconds(1);
  private static final Duration LONGEST = Duration.ofMinutes(1);

  private BackOff() {}

  static Duration after(int attempt, JobState endedAs) {
    // A loss says nothing against the job, so its next attempt need not wait.
    return endedAs == JobState.LOST
        ? Duration.ZERO
        : capped(FIRST.multipliedBy(1L << Math.min(attempt - 1, 16)));
  }

  /** Returns the wait that is left. It is capped, in case the clock was set back since. */
  static long microsUntil(Instant due, Instant now) {
    return Math.max(0, Durations.toMicros(capped(Duration.between(now, due))));
  }

  private static Duration capped(Duration wait) {
    return Collections.min(List.of(wait, LONGEST));
  }
}
