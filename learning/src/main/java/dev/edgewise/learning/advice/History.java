package dev.edgewise.learning.advice;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;

/** Past runs of other workloads. */
public final class History {
  public static final History NONE = new History(Map.of());

  /** What a failed, late or missing run counts as, in multiples of its workload's best. */
  private static final double MISS = 10;

  private final Map<String, Map<Configuration, Run>> byWorkload;

  private History(Map<String, Map<Configuration, Run>> byWorkload) {
    this.byWorkload = byWorkload;
  }

  public static History of(List<Run> runs) {
    return new History(
        runs.stream()
            .collect(
                Collectors.groupingBy(
                    Run::workload,
                    TreeMap::new,
                    Collectors.collectingAndThen(Collectors.toList(), Run::medians))));
  }

  public History without(Collection<String> workloads) {
    Map<String, Map<Configuration, Run>> kept = new TreeMap<>(byWorkload);
    workloads.forEach(kept::remove);
    return new History(kept);
  }

  /**
   * Orders the candidates by how many past workloads they brought within {@link Goal#NEAR} of their
   * best, and then by how far from it they were on average.
   */
  public List<Configuration> ranking(
      List<Configuration> candidates, Function<String, Goal> goalOf) {
    int[] near = new int[candidates.size()];
    double[] logRatios = new double[candidates.size()];
    byWorkload.forEach(
        (workload, runs) -> {
          Goal goal = goalOf.apply(workload);
          double least =
              goal.best(runsOn(candidates, runs).toList()).map(goal::score).orElse(Double.NaN);
          for (int i = 0; i < near.length; i++) {
            Run run = runs.get(candidates.get(i));
            double ratio = run != null && goal.metBy(run) ? goal.score(run) / least : MISS;
            near[i] += ratio <= Goal.NEAR ? 1 : 0;
            logRatios[i] += Math.log(ratio);
          }
        });
    return IntStream.range(0, near.length)
        .boxed()
        .sorted(
            Comparator.<Integer>comparingInt(i -> -near[i]).thenComparingDouble(i -> logRatios[i]))
        .map(candidates::get)
        .toList();
  }

  public boolean isEmpty() {
    return byWorkload.isEmpty();
  }

  /** Counts the workloads that ran, with metrics, on at least half of the candidates. */
  int profiledOn(List<Configuration> candidates) {
    int count = 0;
    for (Map<Configuration, Run> runs : byWorkload.values()) {
      long profiled = runsOn(candidates, runs).filter(run -> !run.metrics().isEmpty()).count();
      count += 2 * profiled >= candidates.size() ? 1 : 0;
    }
    return count;
  }

  /**
   * Returns all the runs of the workloads whose metrics on this run's configuration were nearest to
   * its own. With no metric to compare, every workload that completed there is returned.
   */
  List<Map<Configuration, Run>> nearest(Run run, int count) {
    List<Map<Configuration, Run>> workloads = new ArrayList<>();
    List<Map<String, Double>> metrics = new ArrayList<>();
    for (Map<Configuration, Run> runs : byWorkload.values()) {
      Run same = runs.get(run.configuration());
      if (same != null && same.completed()) {
        workloads.add(runs);
        metrics.add(same.metrics());
      }
    }
    double[] squares = new double[workloads.size()];
    int[] compared = new int[workloads.size()];
    new TreeMap<>(run.metrics())
        .forEach(
            (name, own) -> {
              double[] past =
                  metrics.stream()
                      .mapToDouble(each -> compressed(each.getOrDefault(name, Double.NaN)))
                      .toArray();
              // The constant keeps a metric that hardly varies from deciding.
              double scale =
                  0.1
                      + Math.sqrt(
                          StatUtils.populationVariance(
                              DoubleStream.of(past).filter(Double::isFinite).toArray()));
              for (int i = 0; i < past.length; i++) {
                if (Double.isFinite(past[i])) {
                  squares[i] += Math.pow((past[i] - compressed(own)) / scale, 2);
                  compared[i]++;
                }
              }
            });
    List<Map<Configuration, Run>> nearest =
        IntStream.range(0, squares.length)
            .filter(i -> compared[i] > 0)
            .boxed()
            .sorted(Comparator.comparingDouble(i -> squares[i] / compared[i]))
            .limit(count)
            .map(workloads::get)
            .toList();
    return nearest.isEmpty() ? workloads : nearest;
  }

  private static Stream<Run> runsOn(List<Configuration> candidates, Map<Configuration, Run> runs) {
    return candidates.stream().flatMap(each -> Stream.ofNullable(runs.get(each)));
  }

  private static double compressed(double metric) {
    return Math.copySign(Math.log1p(Math.abs(metric)), metric);
  }
}
