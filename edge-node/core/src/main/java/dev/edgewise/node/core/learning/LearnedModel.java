package dev.edgewise.node.core.learning;

import dev.edgewise.api.internal.ModelInfo;
import java.util.List;
import java.util.Optional;

/**
 * Something that a node learns as it runs. Every call comes on the node's loop, and none may block.
 */
public interface LearnedModel {
  /**
   * How much it has seen and holds.
   *
   * @param samples the readings that it has learned from; a change is the sign that it needs saving
   * @param refused the readings that it has turned away
   * @param parameters the numbers that it holds, which must have a bound
   */
  record Counts(long samples, long refused, int parameters) {}

  Counts counts();

  /** Returns an immutable copy of all that it needs after a restart. Users see it as JSON. */
  Record state();

  /** Returns how well it has done as it learned, if it measures that. */
  default List<LearningCurve.Point> curve() {
    return List.of();
  }

  /** Returns how it does beside a simple rule, once it has seen enough to tell. */
  default Optional<ModelInfo.Comparison> comparison() {
    return Optional.empty();
  }

  /** Forgets what it has learned, and goes on working. */
  void reset();
}
