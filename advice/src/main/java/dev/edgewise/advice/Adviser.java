package dev.edgewise.advice;

import dev.edgewise.advice.WorkloadAtSize.Outlook;
import dev.edgewise.api.internal.Spelling;
import dev.edgewise.learning.advice.Configuration;
import dev.edgewise.learning.advice.Goal;
import dev.edgewise.learning.advice.History;
import dev.edgewise.learning.advice.MachineType;
import dev.edgewise.learning.advice.Method;
import dev.edgewise.learning.advice.Question;
import dev.edgewise.learning.advice.Run;
import dev.edgewise.learning.advice.Search;
import dev.edgewise.learning.advice.Step;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Sheet;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Names the next configuration to try, or the answer, from a user's table of past runs.
 *
 * @param workloadNames empty for the table's only one or, if {@code shared}, all of them
 * @param nodes the node counts to consider; empty for those in the table
 * @param candidatesFile a table of the only configurations to consider
 * @param inputSize the one to advise for, as typed; null for each workload's largest
 * @param method null for the one that suits
 */
public record Adviser(
    AdviceFiles tables,
    List<String> workloadNames,
    boolean shared,
    List<Integer> nodes,
    @Nullable Path candidatesFile,
    @Nullable String inputSize,
    Goal goal,
    boolean recurring,
    @Nullable Method method,
    long seed) {
  /** Below this chance of meeting the goal, a configuration is no answer. */
  private static final double LIKELY = 0.5;

  public Advice advise() {
    PastRuns table = PastRuns.read(tables);
    List<String> names = workloads(table);
    Map<String, List<Run>> others = new TreeMap<>(table.apartBySize());
    names.forEach(others::remove);
    History history = History.of(others.values().stream().flatMap(List::stream).toList());
    Question question = new Question(names, candidates(table), goal, history, recurring);
    Method.Choice choice =
        method == null ? Method.choose(question) : new Method.Choice(method, "it was asked for");
    Optional<String> obstacle = choice.method().obstacle(question);
    if (obstacle.isPresent()) {
      throw new BadInputException(choice.method().label() + " " + obstacle.get());
    }
    Set<String> workloads = Set.copyOf(question.workloads());
    Set<Configuration> candidates = Set.copyOf(question.candidates());
    List<SizedRun> own =
        table
            .sizedRuns()
            .filter(
                each ->
                    workloads.contains(each.run().workload())
                        && candidates.contains(each.run().configuration()))
            .toList();
    List<WorkloadAtSize> atSize = atSize(table, own);
    List<Run> scaled = atSize.stream().flatMap(each -> each.scaled().stream()).toList();
    Search search = choice.method().search(question, seed);
    List<String> metrics = choice.method() == Method.SCOUT ? table.metrics() : List.of();
    Step step = search.next(scaled);
    WorkloadAtSize only = workloads.size() == 1 && !own.isEmpty() ? atSize.get(0) : null;
    Optional<Configuration> best = search.best(scaled);
    Optional<Outlook> outlook = Optional.empty();
    if (only != null && only.hasOtherSizes()) {
      outlook = only.choose(goal);
      best = outlook.filter(each -> each.chance() > LIKELY).map(Outlook::configuration);
    } else if (only != null) {
      outlook = best.flatMap(each -> only.outlook(each, goal));
    }
    Map<Configuration, Run> measured = Run.medians(only == null ? List.of() : only.measured());
    return new Advice(
        question.workloads(),
        own.size(),
        table.planned(),
        candidates.size(),
        candidates.stream().map(Configuration::nodes).distinct().sorted().toList(),
        metrics,
        table.otherColumns().stream().filter(title -> !metrics.contains(title)).toList(),
        goal.objective().label(),
        goal.hasDeadline() ? goal.deadlineSeconds() : null,
        choice.method().label(),
        choice.reason(),
        step instanceof Step.Stop,
        step.reason(),
        step instanceof Step.Try next ? Advice.Next.of(next) : null,
        best.map(each -> Advice.Best.of(each, measured.get(each))).orElse(null),
        inputSize != null || only == null ? inputSize : table.sizes().spelling(only.size()),
        outlook
            .map(each -> Advice.Forecast.of(each, goal, measured.containsKey(each.configuration())))
            .orElse(null));
  }

  private List<WorkloadAtSize> atSize(PastRuns table, List<SizedRun> own) {
    OptionalDouble asked =
        inputSize == null
            ? OptionalDouble.empty()
            : OptionalDouble.of(table.sizes().asked(inputSize));
    return own.stream()
        .collect(
            Collectors.groupingBy(each -> each.run().workload(), TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(
            runs ->
                new WorkloadAtSize(
                    runs,
                    asked.orElseGet(
                        () -> runs.stream().mapToDouble(SizedRun::size).max().orElseThrow())))
        .toList();
  }

  private List<String> workloads(PastRuns table) {
    Set<String> known = table.applications().keySet();
    if (known.isEmpty()) {
      return workloadNames.isEmpty() ? List.of(PastRuns.ONLY_WORKLOAD) : workloadNames;
    }
    if (workloadNames.isEmpty()) {
      if (known.size() > 1 && !shared) {
        throw new BadInputException(
            "%s has %d workloads, such as %s; name one with --workload, or give --shared to seek one configuration for all"
                .formatted(
                    table.file(), known.size(), BadInputException.quote(known.iterator().next())));
      }
      return List.copyOf(known);
    }
    return workloadNames.stream().map(typed -> spelledAsIn(table, typed)).toList();
  }

  private static String spelledAsIn(PastRuns table, String typed) {
    Set<String> known = table.applications().keySet();
    for (String workload : known) {
      if (workload.equalsIgnoreCase(typed)) {
        return workload;
      }
    }
    throw new BadInputException(
        "%s has no workload %s; the nearest is %s. For a new one, add a row with no run time"
            .formatted(
                table.file(),
                BadInputException.quote(typed),
                BadInputException.quote(Spelling.nearest(typed, known))));
  }

  private List<Configuration> candidates(PastRuns table) {
    Set<Configuration> candidates = new TreeSet<>(PastRuns.ORDER);
    if (candidatesFile != null) {
      Sheet sheet = tables.columns().read(candidatesFile);
      new UnknownColumns(sheet, tables.columns()).checkCount();
      sheet.rows().forEach(row -> candidates.add(table.prices().configuration(sheet, row)));
      checkCount(candidates.size());
    } else {
      Set<Integer> counts =
          Set.copyOf(
              nodes.isEmpty() ? table.listed().stream().map(Configuration::nodes).toList() : nodes);
      Collection<MachineType> types = table.prices().types();
      checkCount((long) counts.size() * types.size());
      types.forEach(
          type -> counts.forEach(count -> candidates.add(new Configuration(type, count))));
    }
    return List.copyOf(candidates);
  }

  private static void checkCount(long candidates) {
    if (candidates == 0) {
      throw new BadInputException(
          "there is no configuration to choose from; give --prices with --nodes or --candidates");
    }
    if (candidates > Question.MAX_CANDIDATES) {
      throw new BadInputException(
          "there are %d configurations to choose from, and the limit is %d; narrow them with --nodes or --candidates"
              .formatted(candidates, Question.MAX_CANDIDATES));
    }
  }
}
