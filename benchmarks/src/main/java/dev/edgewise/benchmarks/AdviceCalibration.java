package dev.edgewise.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.edgewise.advice.RunTimeForecast;
import dev.edgewise.advice.RunTimeModel;
import dev.edgewise.advice.SizedRun;
import dev.edgewise.learning.advice.Configuration;
import dev.edgewise.learning.advice.MachineType;
import dev.edgewise.learning.advice.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.DoublePredicate;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * Checks advice's intervals and deadline chances on Lumos, with each input size held out in turn.
 *
 * <p>Usage: {@code AdviceCalibration DIRECTORY}, which holds the table and {@code vm_types.csv}.
 */
public final class AdviceCalibration {
  private static final int TYPES = 8;
  private static final int DRAWS = 3;
  private static final String ONE_SIZE = "from one smaller size";
  private static final double[] DEADLINES = {0.5, 0.7, 0.85, 1, 1.2, 1.4, 2};
  private static final double[] CHANCE_BANDS = {0, 0.1, 0.3, 0.7, 0.9, 1.01};

  /** Lumos only names its sizes. The numbers are the defaults of HiBench's profiles. */
  private static final List<String> PROFILES = List.of("tiny", "small", "large", "huge");

  private static final List<Double> VISITS = List.of(1e3, 1e5, 1e6, 1e7);
  private static final Map<String, List<Double>> SIZES =
      Map.of(
          "aggregation",
          VISITS,
          "join",
          VISITS,
          "scan",
          VISITS,
          "sort",
          List.of(3.2e4, 3.2e6, 3.2e8, 3.2e9),
          "wordcount",
          List.of(3.2e4, 3.2e8, 3.2e9, 3.2e10),
          "pagerank",
          List.of(50.0, 5e3, 5e5, 5e6));

  /** A forecast beside a real run, and the time at the nearest known size as a plain guess. */
  private record Outcome(
      RunTimeForecast forecast,
      double low,
      double median,
      double high,
      double seconds,
      double atNearestSize) {}

  private record DeadlineOutcome(double chance, boolean met) {}

  private AdviceCalibration() {}

  public static void main(String[] arguments) throws IOException {
    if (arguments.length != 1) {
      throw new IllegalArgumentException("usage: AdviceCalibration DIRECTORY");
    }
    Map<String, List<SizedRun>> jobs = read(Path.of(arguments[0]));
    Map<String, List<Outcome>> outcomes = new TreeMap<>();
    Random random = new Random(1);
    for (List<SizedRun> runs : jobs.values()) {
      List<Double> sizes = runs.stream().map(SizedRun::size).distinct().sorted().toList();
      for (int draw = 0; draw < DRAWS; draw++) {
        List<SizedRun> sample = onSomeTypes(runs, sizes.size(), random);
        for (int i = 0; i < sizes.size(); i++) {
          double size = sizes.get(i);
          String place = i == 0 ? "below" : i == sizes.size() - 1 ? "above" : "between";
          outcomes
              .computeIfAbsent(place + " the other sizes", first -> new ArrayList<>())
              .addAll(heldOut(sample, size, known -> known != size));
          if (i > 0) {
            double next = sizes.get(i - 1);
            outcomes
                .computeIfAbsent(ONE_SIZE, first -> new ArrayList<>())
                .addAll(heldOut(sample, size, known -> known == next));
          }
        }
      }
    }
    System.out.println(jobs.size() + " jobs");
    outcomes.forEach(AdviceCalibration::printIntervals);
    System.out.println(ONE_SIZE);
    printChances(requireNonNull(outcomes.remove(ONE_SIZE)));
    System.out.println("from all the other sizes");
    printChances(outcomes.values().stream().flatMap(List::stream).toList());
  }

  private static List<SizedRun> onSomeTypes(List<SizedRun> runs, int sizes, Random random) {
    Map<String, List<SizedRun>> byType =
        runs.stream()
            .collect(
                Collectors.groupingBy(
                    each -> each.run().configuration().label(), TreeMap::new, Collectors.toList()));
    List<List<SizedRun>> full = new ArrayList<>(byType.values());
    full.removeIf(own -> own.stream().map(SizedRun::size).distinct().count() < sizes);
    Collections.shuffle(full, random);
    return full.stream().limit(TYPES).flatMap(List::stream).toList();
  }

  private static List<Outcome> heldOut(List<SizedRun> runs, double size, DoublePredicate isKnown) {
    List<SizedRun> known = runs.stream().filter(each -> isKnown.test(each.size())).toList();
    RunTimeModel model = new RunTimeModel(known, size);
    List<Outcome> outcomes = new ArrayList<>();
    List<Run> hidden =
        runs.stream().filter(each -> each.size() == size).map(SizedRun::run).toList();
    for (Configuration on : hidden.stream().map(Run::configuration).distinct().toList()) {
      RunTimeForecast forecast = model.forecast(on).orElseThrow();
      SizedRun nearest =
          known.stream()
              .filter(each -> each.run().configuration().equals(on))
              .min(Comparator.comparingDouble(each -> Math.abs(Math.log(each.size() / size))))
              .orElseThrow();
      double low = forecast.quantile(0.05);
      double median = forecast.quantile(0.5);
      double high = forecast.quantile(0.95);
      hidden.stream()
          .filter(run -> run.configuration().equals(on))
          .forEach(
              run ->
                  outcomes.add(
                      new Outcome(
                          forecast, low, median, high, run.seconds(), nearest.run().seconds())));
    }
    return outcomes;
  }

  private static void printIntervals(String name, List<Outcome> all) {
    System.out.printf(
        Locale.ROOT,
        "%-24s runs: %4d  in the 90%% interval: %.3f  above it: %.3f  high/low: %.2f  error: %.3f  of the nearest size's time: %.3f%n",
        name,
        all.size(),
        share(all, each -> each.low() <= each.seconds() && each.seconds() <= each.high()),
        share(all, each -> each.seconds() > each.high()),
        median(all, each -> each.high() / each.low()),
        median(all, each -> Math.abs(each.median() / each.seconds() - 1)),
        median(all, each -> Math.abs(each.atNearestSize() / each.seconds() - 1)));
  }

  // Deadlines are multiples of the forecast, and so do not depend on the run that they judge.
  private static void printChances(List<Outcome> all) {
    List<DeadlineOutcome> deadlines = new ArrayList<>();
    for (Outcome each : all) {
      for (double times : DEADLINES) {
        double deadline = times * each.median();
        deadlines.add(
            new DeadlineOutcome(
                each.forecast().chanceWithin(deadline), each.seconds() <= deadline));
      }
    }
    for (int band = 1; band < CHANCE_BANDS.length; band++) {
      double from = CHANCE_BANDS[band - 1];
      double to = CHANCE_BANDS[band];
      List<DeadlineOutcome> within =
          deadlines.stream().filter(each -> from <= each.chance() && each.chance() < to).toList();
      System.out.printf(
          Locale.ROOT,
          "chance from %.1f to %.1f  deadlines: %5d  mean chance: %.3f  met: %.3f%n",
          from,
          Math.min(1, to),
          within.size(),
          within.stream().mapToDouble(DeadlineOutcome::chance).average().orElse(Double.NaN),
          share(within, DeadlineOutcome::met));
    }
  }

  private static <T> double share(List<T> all, Predicate<T> holds) {
    return (double) all.stream().filter(holds).count() / all.size();
  }

  private static double median(List<Outcome> all, ToDoubleFunction<Outcome> measure) {
    return all.stream().mapToDouble(measure).sorted().toArray()[all.size() / 2];
  }

  /** A row has its median, fastest and slowest run, which with three repeats are all of them. */
  private static Map<String, List<SizedRun>> read(Path directory) throws IOException {
    Map<String, Configuration> machines = new HashMap<>();
    AdviceTable.LUMOS
        .machines(directory)
        .forEach(
            (name, row) ->
                machines.put(
                    name,
                    new Configuration(
                        new MachineType(
                            name,
                            "",
                            "",
                            row.number("vcpu"),
                            row.number("memory_gib"),
                            row.number("usd_per_hour")),
                        1)));
    Map<String, List<SizedRun>> jobs = new TreeMap<>();
    for (PlainCsv.Row row : PlainCsv.read(directory.resolve(AdviceTable.LUMOS.file))) {
      String[] name = row.text("workload").split("_", -1);
      List<Double> sizes = SIZES.get(name[1]);
      // Hive's workloads are BigDataBench's, and have other sizes.
      if (sizes != null && !name[0].equals("hive")) {
        Configuration on = requireNonNull(machines.get(row.text("vm_type")));
        List<String> times =
            row.number("runs") < 3
                ? List.of("runtime_s")
                : List.of("runtime_s", "runtime_min_s", "runtime_max_s");
        for (String time : times) {
          jobs.computeIfAbsent(name[0] + " " + name[1], first -> new ArrayList<>())
              .add(
                  new SizedRun(
                      new Run("", on, row.number(time), true, Map.of()),
                      sizes.get(PROFILES.indexOf(name[2]))));
        }
      }
    }
    return jobs;
  }
}
