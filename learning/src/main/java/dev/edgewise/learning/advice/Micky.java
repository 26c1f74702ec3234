package dev.edgewise.learning.advice;

import static java.util.Objects.requireNonNull;

import dev.edgewise.learning.advice.internal.Constant;
import dev.edgewise.learning.advice.internal.Constants;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Seeks one configuration for a whole group of workloads, as a bandit whose arms are the
 * configurations (Hsu and others, 2018). The n-th pull of any arm runs the n-th workload, so that
 * arms are compared on the same work.
 */
final class Micky implements Search {
  /** Beyond one for each arm. */
  private static final double PULLS_PER_WORKLOAD = 0.5;

  /** An arm's workloads so far, and its mean reward on them. */
  private record Arm(Configuration configuration, Set<String> pulled, double mean) {}

  private final List<String> workloads;
  private final Set<String> members;
  private final List<Configuration> candidates;
  private final Goal goal;
  private final double boundFactor;

  Micky(Question question, long seed, Constants constants) {
    this.boundFactor = constants.get(Constant.BOUND_FACTOR);
    this.workloads = Seeds.shuffled(question.workloads(), Seeds.random(seed, 0));
    this.members = Set.copyOf(workloads);
    this.candidates = question.candidates();
    this.goal = question.goal();
  }

  @Override
  public Step next(List<Run> runs) {
    List<Arm> arms = arms(runs);
    int pulls = arms.stream().mapToInt(arm -> arm.pulled().size()).sum();
    Optional<Arm> top =
        arms.stream()
            .filter(arm -> arm.pulled().size() < workloads.size())
            .max(Comparator.comparingDouble(arm -> upperBound(arm, pulls)));
    if (top.isEmpty()) {
      return new Step.Stop("every configuration has run every workload");
    }
    Arm arm = top.get();
    if (!arm.pulled().isEmpty()
        && pulls >= candidates.size() + PULLS_PER_WORKLOAD * workloads.size()) {
      return new Step.Stop(
          "there has been a trial for each configuration, and one for every two workloads");
    }
    return new Step.Try(
        workloads.stream().filter(each -> !arm.pulled().contains(each)).findFirst().orElseThrow(),
        arm.configuration(),
        arm.pulled().isEmpty()
            ? "every configuration is tried once"
            : "it has the highest upper confidence bound");
  }

  @Override
  public Optional<Configuration> best(List<Run> runs) {
    return arms(runs).stream()
        .filter(arm -> arm.mean() > 0)
        .max(Comparator.comparingDouble(Arm::mean))
        .map(Arm::configuration);
  }

  private double upperBound(Arm arm, int pulls) {
    return arm.pulled().isEmpty()
        ? Double.POSITIVE_INFINITY
        : arm.mean() + Math.sqrt(boundFactor * Math.log(pulls) / arm.pulled().size());
  }

  // A reward is the workload's least score so far over this one's, or 0 for a miss.
  private List<Arm> arms(List<Run> runs) {
    Map<Configuration, Map<String, Double>> rewards = new LinkedHashMap<>();
    candidates.forEach(each -> rewards.put(each, new LinkedHashMap<>()));
    runs.stream()
        .filter(run -> members.contains(run.workload()) && rewards.containsKey(run.configuration()))
        .collect(Collectors.groupingBy(Run::workload))
        .forEach(
            (workload, own) -> {
              Collection<Run> medians = Run.medians(own).values();
              double least = goal.best(medians).map(goal::score).orElse(0.0);
              for (Run run : medians) {
                requireNonNull(rewards.get(run.configuration()))
                    .put(workload, goal.metBy(run) ? least / goal.score(run) : 0);
              }
            });
    return rewards.entrySet().stream()
        .map(
            arm ->
                new Arm(
                    arm.getKey(),
                    arm.getValue().keySet(),
                    arm.getValue().values().stream().mapToDouble(each -> each).average().orElse(0)))
        .toList();
  }
}
