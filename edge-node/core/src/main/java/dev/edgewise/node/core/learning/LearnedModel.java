package dev.edgewise.node.core.learning;

import java.util.List;

/**
 * Something that a node learns as it runs. Every call comes on the node's loop, and none may block.
 */
public interface LearnedModel {
  /** Returns how many readings it has learned from. A change is the sign that it needs saving. */
  long samples();

  /** Returns how many readings it has turned away. */
  long refused();

  /** Returns how many numbers it holds, which must have a bound. */
  int parameters();

  /** Returns an immutable copy of all that it needs after a restart. Users see it as JSON. */
  Record state();

  /** Returns how well it has done as it learned, if it measures that. */
  default List<LearningCurve.Point> curve() {
    return List.of();
  }

  /** Forgets what it has learned, and goes on working. */
  void reset();
}
