package dev.edgewise.learning.advice;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A search for one workload, whose answer is the best configuration that it has seen pass. */
abstract class WorkloadSearch implements Search {
  static final Step ALL_TRIED = new Step.Stop("every configuration has been tried");

  final List<Configuration> candidates;
  final Goal goal;
  private final String workload;
  private final Set<Configuration> allowed;

  WorkloadSearch(Question question) {
    this.candidates = question.candidates();
    this.goal = question.goal();
    this.workload = question.workloads().get(0);
    this.allowed = Set.copyOf(candidates);
  }

  @Override
  public final Optional<Configuration> best(List<Run> runs) {
    return goal.best(tried(runs).values()).map(Run::configuration);
  }

  final List<Run> own(List<Run> runs) {
    return runs.stream()
        .filter(run -> run.workload().equals(workload) && allowed.contains(run.configuration()))
        .toList();
  }

  final Map<Configuration, Run> tried(List<Run> runs) {
    return Run.medians(own(runs));
  }

  final List<Configuration> untried(Map<Configuration, Run> tried) {
    return candidates.stream().filter(each -> !tried.containsKey(each)).toList();
  }

  static Optional<Run> fastest(Map<Configuration, Run> tried) {
    return tried.values().stream()
        .filter(Run::completed)
        .min(Comparator.comparingDouble(Run::seconds));
  }

  final Step attempt(Configuration configuration, String reason) {
    return new Step.Try(workload, configuration, reason);
  }
}
