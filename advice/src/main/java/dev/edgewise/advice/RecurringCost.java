package dev.edgewise.advice;

import static java.util.Objects.requireNonNull;

import dev.edgewise.learning.advice.Configuration;
import dev.edgewise.learning.advice.Goal;
import dev.edgewise.learning.advice.Method;
import dev.edgewise.learning.advice.Run;
import dev.edgewise.tables.input.Progress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Compares what a recurring job with a deadline spends over its first runs, trials included. */
record RecurringCost(List<EvaluationCase> cases, List<Long> seeds, Progress progress) {
  static final int RUNS = 100;

  private record Sample(double spend, double missed, double success) {}

  /** The runs that a strategy makes before it settles on the best of them. */
  private interface Strategy {
    List<Run> trials(EvaluationCase tested, long seed);
  }

  List<EvaluationResult.Spend> compare() {
    Map<String, Strategy> strategies = new LinkedHashMap<>();
    Stream.of(Method.SMARTYARN, Method.SMARTYARN_UNGUARDED, Method.CHERRYPICK, Method.RANDOM)
        .forEach(method -> strategies.put(method.label(), searching(method, RUNS)));
    strategies.put(
        "random-" + Evaluation.RANDOM_TRIALS, searching(Method.RANDOM, Evaluation.RANDOM_TRIALS));
    strategies.put(
        "largest",
        staying(tested -> Collections.max(tested.question().candidates(), Configuration.BY_SIZE)));
    if (cases.get(0).historicalBest() != null) {
      strategies.put("historical-best", staying(tested -> requireNonNull(tested.historicalBest())));
    }
    strategies.put(
        "optimum",
        (tested, seed) ->
            tested.question().goal().best(tested.measured().runs().values()).stream().toList());
    return strategies.entrySet().stream()
        .map(each -> spend(each.getKey(), each.getValue()))
        .toList();
  }

  private static Strategy searching(Method method, int trials) {
    return (tested, seed) -> tested.drive(method.search(tested.question(), seed), trials);
  }

  private static Strategy staying(Function<EvaluationCase, Configuration> choice) {
    return (tested, seed) -> List.of(tested.measured().run(choice.apply(tested)));
  }

  private EvaluationResult.Spend spend(String name, Strategy strategy) {
    List<Sample> samples = new ArrayList<>();
    for (int i = 0; i < cases.size(); i++) {
      progress.report("recurring runs, " + name, i, cases.size());
      EvaluationCase tested = cases.get(i);
      Goal goal = tested.question().goal();
      for (long seed : seeds) {
        List<Run> runs = new ArrayList<>(strategy.trials(tested, seed + i));
        Optional<Run> best = goal.best(runs);
        runs.addAll(
            Collections.nCopies(RUNS - runs.size(), best.orElse(runs.get(runs.size() - 1))));
        samples.add(
            new Sample(
                runs.stream().mapToDouble(Run::cost).sum(),
                (double) runs.stream().filter(run -> !goal.metBy(run)).count() / RUNS,
                tested.success(best.map(Run::configuration))));
      }
    }
    return new EvaluationResult.Spend(
        name,
        Evaluation.mean(samples, each -> each.spend() * cases.size()),
        Evaluation.mean(samples, Sample::missed),
        Evaluation.mean(samples, Sample::success));
  }
}
