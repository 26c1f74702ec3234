package dev.edgewise.advice;

import static java.util.Objects.requireNonNull;

import dev.edgewise.learning.advice.Configuration;
import dev.edgewise.learning.advice.Goal;
import dev.edgewise.learning.advice.Objective;
import dev.edgewise.learning.advice.Run;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** One workload's measured runs, from which a simulated trial is answered. */
record MeasuredWorkload(String name, String application, Map<Configuration, Run> runs) {
  List<Configuration> configurations() {
    return runs.keySet().stream().sorted(PastRuns.ORDER).toList();
  }

  Run run(Configuration configuration) {
    return requireNonNull(runs.get(configuration));
  }

  /** Returns the goal whose deadline is the median of the completed runs' times. */
  Goal withinMedian(Objective objective) {
    double[] seconds =
        runs.values().stream().filter(Run::completed).mapToDouble(Run::seconds).toArray();
    Arrays.sort(seconds);
    return new Goal(
        objective, (seconds[seconds.length / 2] + seconds[(seconds.length - 1) / 2]) / 2);
  }

  /** Returns the configurations that are within 10% of the best that meets the goal. */
  Set<Configuration> nearBest(Goal goal) {
    double limit = goal.best(runs.values()).map(goal::score).orElse(0.0) * Goal.NEAR;
    return runs.values().stream()
        .filter(run -> goal.metBy(run) && goal.score(run) <= limit)
        .map(Run::configuration)
        .collect(Collectors.toSet());
  }
}
