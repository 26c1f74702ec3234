package dev.edgewise.benchmarks.peers;

import dev.edgewise.loadtests.load.Measurement;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Runs the named comparisons for some rounds, and prints each figure with its spread. */
public final class SideBySide {
  /** How long a run waits for its open jobs once the last has been sent. */
  static final Duration COMPLETION_TIMEOUT = Duration.ofMinutes(5);

  private static final int TRACE_JOBS = 300;
  private static final String JOBS_OPTION = "--jobs=";
  private static final String ONLY_DASK = "--only-dask";

  private interface Comparison {
    void run(int rounds) throws IOException, InterruptedException;
  }

  private SideBySide() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    if (arguments.length < 2 || !arguments[0].matches("[1-9]\\d?")) {
      throw usage();
    }
    RoundResults figures = new RoundResults();
    int jobs = TRACE_JOBS;
    List<String> names = new ArrayList<>(List.of(arguments).subList(1, arguments.length));
    boolean onlyDask = names.remove(ONLY_DASK);
    for (String word : arguments) {
      if (word.matches(JOBS_OPTION + "[1-9]\\d{0,3}")) {
        jobs = Integer.parseInt(word.substring(JOBS_OPTION.length()));
        names.remove(word);
      }
    }
    List<Comparison> comparisons = new ArrayList<>();
    for (String name : names) {
      comparisons.add(named(name, figures, jobs, onlyDask));
    }
    if (comparisons.isEmpty()) {
      throw usage();
    }
    for (Comparison comparison : comparisons) {
      comparison.run(Integer.parseInt(arguments[0]));
    }
    figures.print();
    // Vert.x leaves a thread behind for each cluster manager.
    System.exit(0);
  }

  /** A run with errors measures nothing. */
  static Measurement requireNoFailures(Measurement run) {
    if (run.failed() > 0) {
      throw new IllegalStateException("jobs failed: " + run.errors());
    }
    return run;
  }

  private static Comparison named(String name, RoundResults figures, int jobs, boolean onlyDask) {
    int equals = name.indexOf('=');
    if (equals > 0) {
      Path trace = Path.of(name.substring(equals + 1));
      RoundResults.Round round =
          switch (name.substring(0, equals)) {
            case "response" ->
                new ResponseTime(figures, TraceLoad.read(trace, jobs), onlyDask)::round;
            case "hidden" -> new HiddenSizes(figures, TraceLoad.read(trace, jobs))::waitingRound;
            case "hidden-cpu" ->
                new HiddenSizes(figures, TraceLoad.read(trace, jobs))::computingRound;
            default -> throw usage();
          };
      return rounds -> figures.inRounds(rounds, round);
    }
    return switch (name) {
      case "no-op" -> rounds -> new Overhead(figures, rounds, Work.NOTHING).run();
      case "process" -> rounds -> new Overhead(figures, rounds, Work.PROCESS).run();
      case "fresh" -> rounds -> new FreshNode(figures, rounds).run();
      case "footprint" -> rounds -> figures.inRounds(rounds, round -> Footprint.round(figures));
      default -> throw usage();
    };
  }

  private static IllegalArgumentException usage() {
    return new IllegalArgumentException(
        "usage: benchmarks/peers ROUNDS [no-op] [process] [fresh] [footprint] [response=TRACE]"
            + " [hidden=TRACE] [hidden-cpu=TRACE] [--jobs=N] [--only-dask]");
  }
}
