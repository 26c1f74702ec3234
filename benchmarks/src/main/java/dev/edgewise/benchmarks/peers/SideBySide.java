package dev.edgewise.benchmarks.peers;

import dev.edgewise.loadtests.load.Measurement;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** Runs the named comparisons for some rounds, and prints each figure with its spread. */
public final class SideBySide {
  static final Duration PATIENCE = Duration.ofMinutes(5);

  private interface Comparison {
    void round(int number) throws IOException, InterruptedException;
  }

  private SideBySide() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    if (arguments.length < 2 || !arguments[0].matches("[1-9]\\d?")) {
      throw usage();
    }
    RoundResults figures = new RoundResults();
    List<Comparison> comparisons =
        Arrays.stream(arguments).skip(1).map(name -> named(name, figures)).toList();
    for (int round = 1; round <= Integer.parseInt(arguments[0]); round++) {
      CpuTime before = CpuTime.now();
      for (Comparison comparison : comparisons) {
        comparison.round(round);
      }
      figures.add(
          "Share of the cores that the host took away", CpuTime.now().shareStolenSince(before));
    }
    figures.print();
  }

  /** A run with errors measures nothing. */
  static Measurement flawless(Measurement run) {
    if (run.failed() > 0) {
      throw new IllegalStateException("jobs failed: " + run.errors());
    }
    return run;
  }

  private static Comparison named(String name, RoundResults figures) {
    if (name.startsWith("response=")) {
      return new ResponseTime(figures, Path.of(name.substring("response=".length())))::round;
    }
    return switch (name) {
      case "overhead" -> round -> new Overhead(figures).round();
      case "footprint" -> round -> Footprint.round(figures);
      default -> throw usage();
    };
  }

  private static IllegalArgumentException usage() {
    return new IllegalArgumentException(
        "usage: benchmarks/peers ROUNDS [overhead] [footprint] [response=TRACE]");
  }
}
