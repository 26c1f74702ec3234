package dev.edgewise.advice;

import static java.util.Objects.requireNonNull;

import dev.edgewise.learning.advice.Configuration;
import dev.edgewise.learning.advice.Goal;
import dev.edgewise.learning.advice.Run;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What one workload's runs, of any input sizes, say about one size. */
final class WorkloadAtSize {
  /** An answer for another size than was run should meet the deadline with this chance. */
  private static final double SAFE_CHANCE = 0.9;

  /** The chance is that of completing, within the deadline if there is one. */
  record Outlook(Configuration configuration, RunTimeForecast time, double chance, boolean rough) {}

  private final List<SizedRun> runs;
  private final double size;

  /** For each configuration, the runs that tell whether it completes at this size. */
  private final Map<Configuration, List<SizedRun>> telling;

  private @Nullable RunTimeModel model;

  WorkloadAtSize(List<SizedRun> runs, double size) {
    this.runs = runs;
    this.size = size;
    telling =
        runs.stream()
            .collect(
                Collectors.groupingBy(
                    each -> each.run().configuration(),
                    LinkedHashMap::new,
                    Collectors.collectingAndThen(Collectors.toList(), this::mostTelling)));
  }

  double size() {
    return size;
  }

  boolean hasOtherSizes() {
    return runs.stream().anyMatch(each -> each.size() != size);
  }

  /** With one size that is not this one, nothing tells how the time grows. */
  private boolean growthIsUnknown() {
    List<Double> sizes =
        runs.stream()
            .filter(each -> each.run().completed())
            .map(SizedRun::size)
            .distinct()
            .toList();
    return sizes.size() == 1 && sizes.get(0) != size;
  }

  List<Run> measured() {
    return runs.stream().filter(each -> each.size() == size).map(SizedRun::run).toList();
  }

  /** Returns the runs for a search, in order. Those of other sizes are scaled to this one. */
  List<Run> scaled() {
    Map<Configuration, Optional<Double>> factors = new HashMap<>();
    return runs.stream()
        .filter(each -> each.size() == tellingOn(each.run().configuration()).get(0).size())
        .flatMap(
            each -> {
              Run run = each.run();
              if (each.size() == size || !run.completed()) {
                return Optional.of(run).stream();
              }
              return factors.computeIfAbsent(run.configuration(), this::factor).stream()
                  .map(
                      factor ->
                          new Run(
                              run.workload(),
                              run.configuration(),
                              run.seconds() * factor,
                              true,
                              run.metrics()));
            })
        .toList();
  }

  Optional<Outlook> outlook(Configuration configuration, Goal goal) {
    List<SizedRun> own = tellingOn(configuration);
    double completes =
        (double) own.stream().filter(each -> each.run().completed()).count() / own.size();
    return model()
        .forecast(configuration)
        .map(
            time ->
                new Outlook(
                    configuration,
                    time,
                    completes
                        * (goal.hasDeadline() ? time.chanceWithin(goal.deadlineSeconds()) : 1),
                    growthIsUnknown()));
  }

  /** Returns the best of those that are safe or, if none is, the likeliest to meet the goal. */
  Optional<Outlook> choose(Goal goal) {
    List<Outlook> all =
        telling.keySet().stream().flatMap(each -> outlook(each, goal).stream()).toList();
    Comparator<Outlook> byScore =
        Comparator.comparingDouble(
            each ->
                goal.score(
                    new Run(
                        "", each.configuration(), each.time().typicalSeconds(), true, Map.of())));
    return all.stream()
        .min(
            Comparator.<Outlook>comparingDouble(each -> -Math.min(each.chance(), SAFE_CHANCE))
                .thenComparing(byScore));
  }

  /** Takes those of the largest size up to this one, and otherwise of the smallest above it. */
  private List<SizedRun> mostTelling(List<SizedRun> own) {
    double nearest =
        own.stream()
            .mapToDouble(SizedRun::size)
            .filter(each -> each <= size)
            .max()
            .orElseGet(() -> own.stream().mapToDouble(SizedRun::size).min().orElseThrow());
    return own.stream().filter(each -> each.size() == nearest).toList();
  }

  private Optional<Double> factor(Configuration configuration) {
    double meanLog =
        tellingOn(configuration).stream()
            .map(SizedRun::run)
            .filter(Run::completed)
            .mapToDouble(run -> Math.log(run.seconds()))
            .average()
            .orElseThrow();
    return model().forecast(configuration).map(time -> time.typicalSeconds() / Math.exp(meanLog));
  }

  private List<SizedRun> tellingOn(Configuration configuration) {
    return requireNonNull(telling.get(configuration));
  }

  // A group of workloads that each ran at one size needs none.
  private RunTimeModel model() {
    if (model == null) {
      model = new RunTimeModel(runs, size);
    }
    return model;
  }
}
