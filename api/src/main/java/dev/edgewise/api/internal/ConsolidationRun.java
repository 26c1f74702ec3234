package dev.edgewise.api.internal;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far the carrying out of a plan has come. Its lists only grow.
 *
 * @param rounds the first plan, and each that was computed after a surprise
 * @param stopped why it gave up, if it did
 */
public record ConsolidationRun(
    String id, boolean done, List<Round> rounds, @Nullable String stopped) {
  /** A plan, and those of its steps that have been tried. */
  public record Round(ConsolidationPlan plan, List<Outcome> outcomes) {}

  /** The failure is null if the step worked. */
  public record Outcome(ConsolidationPlan.Step step, @Nullable String failure) {}

  public long failures() {
    return rounds.stream()
        .flatMap(round -> round.outcomes().stream())
        .filter(outcome -> outcome.failure() != null)
        .count();
  }
}
