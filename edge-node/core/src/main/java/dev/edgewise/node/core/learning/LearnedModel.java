package dev.edgewise.node.core.learning;

import java.util.List;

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

  /** Forgets what it has learned, and goes on working. */
  void reset();
}
