package dev.edgewise.learning.advice;

import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;

/**
 * The least score among the runs that complete in time.
 *
 * @param deadlineSeconds infinite if there is none
 */
public record Goal(Objective objective, double deadlineSeconds) {
  /** A score up to this multiple of the least counts as a success. */
  public static final double NEAR = 1.1;

  public Goal {
    if (Double.isNaN(deadlineSeconds) || deadlineSeconds <= 0) {
      throw new IllegalArgumentException("a deadline must be above 0");
    }
  }

  public Goal(Objective objective) {
    this(objective, Double.POSITIVE_INFINITY);
  }

  public boolean hasDeadline() {
    return Double.isFinite(deadlineSeconds);
  }

  public boolean metBy(Run run) {
    return run.completed() && run.seconds() <= deadlineSeconds;
  }

  public double score(Run run) {
    return objective.score(run.configuration(), run.seconds());
  }

  /** Returns the run with the least score that meets the goal, the first among equals. */
  public Optional<Run> best(Collection<Run> runs) {
    return runs.stream().filter(this::metBy).min(Comparator.comparingDouble(this::score));
  }
}
