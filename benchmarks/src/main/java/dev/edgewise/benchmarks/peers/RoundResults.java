package dev.edgewise.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/** What each round measured, and ratios within a round. */
final class RoundResults {
  private final Map<String, List<Double>> rounds = new LinkedHashMap<>();

  /** One round of a comparison. The first has the number 1. */
  interface Round {
    void run(int number) throws IOException, InterruptedException;
  }

  void inRounds(int count, Round round) throws IOException, InterruptedException {
    for (int number = 1; number <= count; number++) {
      CpuTime before = CpuTime.now();
      round.run(number);
      add("Share of the cores that the host took away", CpuTime.now().shareStolenSince(before));
    }
  }

  void add(String name, double value) {
    System.err.printf(Locale.ROOT, "%s: %,.3f%n", name, value);
    rounds.computeIfAbsent(name, first -> new ArrayList<>()).add(value);
  }

  /** Adds the ratio of two figures of the present round. */
  void addRatio(String over, String under) {
    add(over + " / " + under.substring(0, under.indexOf(':')), latest(over) / latest(under));
  }

  double latest(String name) {
    List<Double> values = requireNonNull(rounds.get(name), name);
    return values.get(values.size() - 1);
  }

  void print() {
    System.out.printf("%-66s %11s %11s %11s%n", "", "median", "least", "most");
    rounds.forEach(
        (name, values) -> {
          DescriptiveStatistics spread =
              new DescriptiveStatistics(values.stream().mapToDouble(Double::doubleValue).toArray());
          System.out.printf(
              Locale.ROOT,
              "%-66s %,11.3f %,11.3f %,11.3f%n",
              name,
              spread.getPercentile(50),
              spread.getMin(),
              spread.getMax());
        });
  }
}
