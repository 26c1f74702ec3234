package dev.edgewise.advice;

import static java.util.Objects.requireNonNull;

import dev.edgewise.learning.advice.Configuration;
import dev.edgewise.learning.advice.Goal;
import dev.edgewise.learning.advice.History;
import dev.edgewise.learning.advice.Question;
import dev.edgewise.learning.advice.Run;
import dev.edgewise.learning.advice.Search;
import dev.edgewise.learning.advice.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A workload under test: what a search may know, and what only the scorer does.
 *
 * @param question its history has no workload of the same application
 * @param historicalBest null if there is no other application
 */
record EvaluationCase(
    MeasuredWorkload measured,
    Question question,
    Set<Configuration> nearBest,
    @Nullable Configuration historicalBest) {
  static List<EvaluationCase> of(
      List<MeasuredWorkload> workloads, Function<MeasuredWorkload, Goal> goalOf) {
    History all =
        History.of(workloads.stream().flatMap(each -> each.runs().values().stream()).toList());
    Map<String, Goal> goals =
        workloads.stream().collect(Collectors.toMap(MeasuredWorkload::name, goalOf));
    List<EvaluationCase> cases = new ArrayList<>();
    for (MeasuredWorkload workload : workloads) {
      Goal goal = requireNonNull(goals.get(workload.name()));
      History history =
          all.without(
              workloads.stream()
                  .filter(each -> each.application().equals(workload.application()))
                  .map(MeasuredWorkload::name)
                  .toList());
      List<Configuration> candidates = workload.configurations();
      cases.add(
          new EvaluationCase(
              workload,
              new Question(List.of(workload.name()), candidates, goal, history, false),
              workload.nearBest(goal),
              history.isEmpty()
                  ? null
                  : history.ranking(candidates, name -> requireNonNull(goals.get(name))).get(0)));
    }
    return cases;
  }

  /** Answers the search's trials from the table until it stops or has had so many. */
  List<Run> drive(Search search, int maxTrials) {
    List<Run> runs = new ArrayList<>();
    while (runs.size() < maxTrials && search.next(runs) instanceof Step.Try trial) {
      runs.add(measured.run(trial.configuration()));
    }
    return runs;
  }

  double success(Optional<Configuration> answer) {
    return answer.filter(nearBest::contains).isPresent() ? 1 : 0;
  }

  /**
   * Returns the exact chance that random search succeeds in so many trials. A fraction of a trial
   * is a whole one, made with that probability.
   */
  double randomSuccess(double trials) {
    int left = question.candidates().size();
    double allMissed = 1;
    for (double owed = trials; owed > 0 && left > 0; owed--, left--) {
      allMissed *= 1 - Math.min(owed, 1) * Math.min(1, (double) nearBest.size() / left);
    }
    return 1 - allMissed;
  }
}
