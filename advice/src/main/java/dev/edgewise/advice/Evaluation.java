package dev.edgewise.advice;

import static java.util.Objects.requireNonNull;

import dev.edgewise.learning.advice.Configuration;
import dev.edgewise.learning.advice.Goal;
import dev.edgewise.learning.advice.History;
import dev.edgewise.learning.advice.Method;
import dev.edgewise.learning.advice.Objective;
import dev.edgewise.learning.advice.Question;
import dev.edgewise.learning.advice.Run;
import dev.edgewise.learning.advice.Search;
import dev.edgewise.learning.advice.Step;
import dev.edgewise.learning.advice.internal.Constants;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Progress;
import dev.edgewise.tables.output.Skipped;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Scores the searches on a table in which every trial has already been measured. */
public final class Evaluation {
  public static final int MAX_SEEDS = 1_000;
  public static final int MAX_TRIALS = 20;

  private static final int MAX_WORKLOADS = 500;
  private static final int MAX_CONFIGURATIONS = 500;

  static final int RANDOM_TRIALS = 12;

  /** A search for a group is one sample for all its workloads, so it needs more seeds. */
  private static final int GROUP_SEEDS_PER_SEED = 10;

  /** One search's outcome on one workload. */
  private record Sample(EvaluationCase testCase, double success, double trials) {}

  private final List<MeasuredWorkload> workloads;
  private final Map<String, Long> skipped = new TreeMap<>();
  private final int configurations;
  private final Objective objective;
  private final boolean deadlines;
  private final List<Long> seeds;
  private final Progress progress;
  private final List<EvaluationCase> cases;

  /** With {@code deadlines}, every method must keep within each workload's median run time. */
  public Evaluation(
      AdviceFiles tables,
      Objective objective,
      boolean deadlines,
      long seed,
      int seeds,
      Progress progress) {
    PastRuns table = PastRuns.read(tables);
    this.configurations = (int) table.runs().stream().map(Run::configuration).distinct().count();
    if (table.applications().size() > MAX_WORKLOADS || configurations > MAX_CONFIGURATIONS) {
      throw tooLarge(table);
    }
    this.workloads = usable(table);
    this.objective = objective;
    this.deadlines = deadlines;
    this.seeds = new SplittableRandom(seed).longs(seeds).boxed().toList();
    this.progress = progress;
    this.cases =
        EvaluationCase.of(
            workloads, each -> deadlines ? each.withinMedian(objective) : new Goal(objective));
  }

  /** A method that the table does not allow is named in the result, with the cause. */
  public EvaluationResult run(List<Method> methods) {
    List<EvaluationResult.Line> lines = new ArrayList<>();
    List<EvaluationResult.Spend> spends = new ArrayList<>();
    Map<String, String> notRun = new LinkedHashMap<>();
    for (Method method : methods) {
      Optional<String> obstacle = obstacle(method);
      if (obstacle.isPresent()) {
        notRun.put(method.label(), obstacle.get());
      } else if (method == Method.MICKY) {
        lines.add(line(method, groupSamples(Constants.SHIPPED), deadlines));
      } else if (method == Method.SMARTYARN) {
        List<EvaluationCase> recurring = recurringCases();
        lines.add(
            line(method, samples(method, Constants.SHIPPED, recurring, RecurringCost.RUNS), true));
        spends.addAll(new RecurringCost(recurring, seeds, progress).compare());
      } else {
        int maxTrials = method == Method.RANDOM ? RANDOM_TRIALS : MAX_TRIALS;
        lines.add(line(method, samples(method, Constants.SHIPPED, cases, maxTrials), deadlines));
      }
    }
    return new EvaluationResult(
        workloads.stream().mapToInt(each -> each.runs().size()).sum(),
        Skipped.total(skipped),
        skipped,
        workloads.size(),
        configurations,
        objective.label(),
        seeds.size(),
        lines,
        notRun,
        spends);
  }

  /**
   * Scores a method with other constants, if the table allows it. Scout is scored also without
   * metrics, where all the history votes.
   *
   * @param maxTrials for the methods that search for one workload and then stop
   */
  public Optional<EvaluationResult.Line> score(Method method, Constants constants, int maxTrials) {
    if (method != Method.SCOUT && obstacle(method).isPresent()) {
      return Optional.empty();
    }
    return Optional.of(
        switch (method) {
          case MICKY -> line(method, groupSamples(constants), deadlines);
          case SMARTYARN ->
              line(method, samples(method, constants, recurringCases(), RecurringCost.RUNS), true);
          default -> line(method, samples(method, constants, cases, maxTrials), deadlines);
        });
  }

  private List<EvaluationCase> recurringCases() {
    return EvaluationCase.of(workloads, each -> each.withinMedian(objective));
  }

  // If most workloads ran on every configuration, drop the rest: fewer choices are easier.
  private List<MeasuredWorkload> usable(PastRuns table) {
    List<MeasuredWorkload> all = new ArrayList<>();
    table
        .apartBySize()
        .forEach(
            (workload, ofAllSizes) -> {
              String application = requireNonNull(table.applications().get(workload));
              ofAllSizes.stream()
                  .collect(Collectors.groupingBy(Run::workload, TreeMap::new, Collectors.toList()))
                  .forEach(
                      (name, runs) ->
                          all.add(new MeasuredWorkload(name, application, Run.medians(runs))));
            });
    if (all.size() > MAX_WORKLOADS) {
      throw tooLarge(table);
    }
    boolean mostlyFull = 2 * all.stream().filter(this::isFull).count() > all.size();
    List<MeasuredWorkload> usable = new ArrayList<>();
    for (MeasuredWorkload workload : all) {
      if (mostlyFull && !isFull(workload)) {
        skipped.merge(
            "the workload lacks some configurations", (long) workload.runs().size(), Long::sum);
      } else if (workload.runs().values().stream().noneMatch(Run::completed)) {
        skipped.merge("the workload never completed", (long) workload.runs().size(), Long::sum);
      } else {
        usable.add(workload);
      }
    }
    if (table.planned() > 0) {
      skipped.put("no run time", (long) table.planned());
    }
    if (usable.isEmpty()) {
      throw new BadInputException(table.file() + ": no workload has a completed run");
    }
    return usable;
  }

  private static BadInputException tooLarge(PastRuns table) {
    return new BadInputException(
        "%s: at most %d workloads and %d configurations can be evaluated"
            .formatted(table.file(), MAX_WORKLOADS, MAX_CONFIGURATIONS));
  }

  private boolean isFull(MeasuredWorkload workload) {
    return workload.runs().size() == configurations;
  }

  private Optional<String> obstacle(Method method) {
    if (method == Method.MICKY) {
      return workloads.size() < 2 || !workloads.stream().allMatch(this::isFull)
          ? Optional.of("needs several workloads that ran on every configuration")
          : Optional.of("needs one deadline for its whole group").filter(any -> deadlines);
    }
    if (method == Method.SMARTYARN) {
      Stream<Configuration> all =
          cases.stream().flatMap(each -> each.question().candidates().stream());
      boolean several = all.map(Configuration::nodes).distinct().count() > 1;
      return several ? Optional.empty() : Optional.of("needs several node counts");
    }
    return cases.stream().flatMap(each -> method.obstacle(each.question()).stream()).findFirst();
  }

  private List<Sample> samples(
      Method method, Constants constants, List<EvaluationCase> tested, int maxTrials) {
    List<Sample> samples = new ArrayList<>();
    for (int i = 0; i < tested.size(); i++) {
      progress.report(method.label(), i, tested.size());
      EvaluationCase testCase = tested.get(i);
      // Scout uses no random numbers, so one seed is enough.
      for (long seed : method == Method.SCOUT ? List.of(0L) : seeds) {
        Search search = method.search(testCase.question(), seed + i, constants.replaced());
        List<Run> runs = testCase.drive(search, maxTrials);
        samples.add(
            new Sample(testCase, testCase.success(search.best(runs)), Run.medians(runs).size()));
      }
    }
    return samples;
  }

  private List<Sample> groupSamples(Constants constants) {
    Map<String, MeasuredWorkload> byName =
        workloads.stream().collect(Collectors.toMap(MeasuredWorkload::name, each -> each));
    Question group =
        new Question(
            workloads.stream().map(MeasuredWorkload::name).toList(),
            workloads.get(0).configurations(),
            new Goal(objective),
            History.NONE,
            false);
    List<Sample> samples = new ArrayList<>();
    int searches = seeds.size() * GROUP_SEEDS_PER_SEED;
    for (int i = 0; i < searches; i++) {
      progress.report(Method.MICKY.label(), i, searches);
      Search search = Method.MICKY.search(group, seeds.get(0) + i, constants.replaced());
      List<Run> runs = new ArrayList<>();
      while (search.next(runs) instanceof Step.Try trial) {
        runs.add(requireNonNull(byName.get(trial.workload())).run(trial.configuration()));
      }
      Optional<Configuration> exemplar = search.best(runs);
      cases.forEach(
          each ->
              samples.add(
                  new Sample(each, each.success(exemplar), (double) runs.size() / cases.size())));
    }
    return samples;
  }

  private static EvaluationResult.Line line(Method method, List<Sample> samples, boolean deadline) {
    ToDoubleFunction<Sample> byHistory =
        each -> each.testCase().success(Optional.ofNullable(each.testCase().historicalBest()));
    return new EvaluationResult.Line(
        method.label(),
        mean(samples, Sample::success),
        mean(samples, Sample::trials),
        mean(samples, each -> each.testCase().randomSuccess(each.trials())),
        samples.get(0).testCase().historicalBest() == null ? null : mean(samples, byHistory),
        deadline);
  }

  static <T> BigDecimal mean(List<T> samples, ToDoubleFunction<T> measure) {
    return BigDecimal.valueOf(samples.stream().mapToDouble(measure).average().orElseThrow())
        .setScale(3, RoundingMode.HALF_UP);
  }
}
