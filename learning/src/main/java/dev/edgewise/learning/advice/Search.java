package dev.edgewise.learning.advice;

import java.util.List;
import java.util.Optional;

/**
 * Looks for the best configuration, one trial at a time.
 *
 * <ol>
 *   <li>The list of runs, oldest first, is its whole state. A search that is made again from the
 *       same arguments and given the same list says the same, so only the list needs saving.
 *   <li>The runs need not be those that it asked for. Runs of other workloads, or of configurations
 *       that are no candidates, are ignored.
 *   <li>The caller keeps the budget, and may stop at any time.
 *   <li>It belongs to one thread. A call only computes, for longer the more candidates there are.
 * </ol>
 */
public interface Search {
  Step next(List<Run> runs);

  /** Returns the answer so far; empty while no run has met the goal. */
  Optional<Configuration> best(List<Run> runs);
}
