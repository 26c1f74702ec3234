package dev.edgewise.learning.advice;

import java.util.List;

/**
 * What advice is wanted on.
 *
 * @param workloads one, or several that are to share a configuration
 * @param candidates their order breaks ties
 * @param history what is known of other workloads; runs of these ones in it are left out
 * @param recurring whether each trial is a real run of the job, which must meet the deadline
 */
public record Question(
    List<String> workloads,
    List<Configuration> candidates,
    Goal goal,
    History history,
    boolean recurring) {
  public static final int MAX_CANDIDATES = 5_000;

  public Question {
    workloads = workloads.stream().distinct().toList();
    if (workloads.isEmpty()) {
      throw new IllegalArgumentException("advice needs a workload");
    }
    candidates = candidates.stream().distinct().toList();
    if (candidates.isEmpty() || candidates.size() > MAX_CANDIDATES) {
      throw new IllegalArgumentException(
          "a search needs 1 to %d configurations to choose from, not %d"
              .formatted(MAX_CANDIDATES, candidates.size()));
    }
    history = history.without(workloads);
  }
}
