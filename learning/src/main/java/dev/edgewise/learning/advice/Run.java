package dev.edgewise.learning.advice;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One run of a workload. A list of these is all that a search knows.
 *
 * @param seconds until it completed or failed; 0 if it failed at an unknown time
 * @param metrics low-level measures by name, such as mean CPU use; may be empty
 */
public record Run(
    String workload,
    Configuration configuration,
    double seconds,
    boolean completed,
    Map<String, Double> metrics) {
  public Run {
    metrics = Map.copyOf(metrics);
    if (!Double.isFinite(seconds) || seconds < 0 || (completed && seconds == 0)) {
      throw new IllegalArgumentException("a run time must be above 0, not " + seconds);
    }
    if (!metrics.values().stream().allMatch(Double::isFinite)) {
      throw new IllegalArgumentException("a metric must be finite");
    }
  }

  public double cost() {
    return configuration.cost(seconds);
  }

  /**
   * Returns the median run of each configuration, in order of first appearance. A failure counts as
   * the slowest, and of two in the middle the slower is taken.
   */
  public static Map<Configuration, Run> medians(List<Run> runs) {
    Map<Configuration, List<Run>> repeats = new LinkedHashMap<>();
    runs.forEach(
        run -> repeats.computeIfAbsent(run.configuration(), first -> new ArrayList<>()).add(run));
    Map<Configuration, Run> medians = new LinkedHashMap<>();
    repeats.forEach(
        (configuration, same) -> {
          same.sort(
              Comparator.comparing((Run run) -> !run.completed())
                  .thenComparingDouble(Run::seconds));
          medians.put(configuration, same.get(same.size() / 2));
        });
    return medians;
  }
}
