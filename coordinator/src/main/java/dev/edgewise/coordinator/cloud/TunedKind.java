package dev.edgewise.coordinator.cloud;

import static java.util.Objects.requireNonNull;

import dev.edgewise.learning.advice.Configuration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The latest runs of one kind of recurring job, oldest first. */
record TunedKind(String key, Instant lastRun, List<Past> runs) {
  private static final int MAX_RUNS = 200;
  private static final int COMPARED_RUNS = 20;
  private static final int LEAST_COMPARED_RUNS = 5;

  /** By the type's name, so that a run still counts when its price has changed. */
  record Past(String type, double seconds, boolean completed, boolean late) {}

  /** What so many recent runs cost, and what as many would have on the largest type. */
  record Spending(int runs, double tuned, double onLargest) {}

  /** The last run on the largest type is never dropped, as it is what tuning is judged against. */
  TunedKind with(Past run, Instant at, Map<String, Configuration> types) {
    List<Past> kept = new ArrayList<>(runs);
    kept.add(run);
    if (kept.size() > MAX_RUNS) {
      List<Past> onLargest = onLargest(kept, types);
      kept.remove(onLargest.equals(kept.subList(0, 1)) ? 1 : 0);
    }
    return new TunedKind(key, at, List.copyOf(kept));
  }

  /**
   * Compares the recent runs with always taking the largest type, where tuning starts and which it
   * has therefore measured. On both sides, a run that failed or was late is charged as if it had
   * then been repeated there.
   */
  Optional<Spending> spending(Map<String, Configuration> types) {
    List<Past> priced = runs.stream().filter(run -> types.containsKey(run.type())).toList();
    if (priced.size() < LEAST_COMPARED_RUNS) {
      return Optional.empty();
    }
    List<Past> recent = latest(priced);
    List<Past> onLargest = latest(onLargest(priced, types));
    double repeat = meanCost(onLargest, types, 0);
    return Optional.of(
        new Spending(
            recent.size(),
            recent.size() * meanCost(recent, types, repeat),
            recent.size() * meanCost(onLargest, types, repeat)));
  }

  private static List<Past> onLargest(List<Past> runs, Map<String, Configuration> types) {
    String largest =
        runs.stream()
            .map(Past::type)
            .filter(types::containsKey)
            .max(
                Comparator.comparing(
                    type -> requireNonNull(types.get(type)), Configuration.BY_SIZE))
            .orElse("");
    return runs.stream().filter(run -> run.type().equals(largest)).toList();
  }

  private static List<Past> latest(List<Past> runs) {
    return runs.subList(Math.max(0, runs.size() - COMPARED_RUNS), runs.size());
  }

  private static double meanCost(List<Past> runs, Map<String, Configuration> types, double repeat) {
    return runs.stream()
        .mapToDouble(
            run ->
                requireNonNull(types.get(run.type())).cost(run.seconds())
                    + (run.completed() && !run.late() ? 0 : repeat))
        .average()
        .orElseThrow();
  }
}
