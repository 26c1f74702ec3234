package dev.edgewise.benchmarks.peers;

import dev.edgewise.benchmarks.Product;
import dev.edgewise.loadtests.jobs.JobFormat;
import dev.edgewise.loadtests.jobs.JobTrace;
import dev.edgewise.loadtests.load.Arrivals;
import dev.edgewise.loadtests.load.LoadDriver;
import dev.edgewise.loadtests.load.LoadTarget;
import dev.edgewise.loadtests.load.Measurement;
import dev.edgewise.tables.input.DataFiles;
import dev.edgewise.tables.input.Progress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The first jobs of a trace, scaled to one mean size and load, and how they are played. */
record TraceLoad(JobTrace trace) {
  static final Duration SHORT_WARM_UP = Duration.ofSeconds(1);

  private static final int MAX_WEIGHT = 10;
  private static final double LOAD = 0.8;
  private static final Duration MEAN_WORK = Duration.ofMillis(200);
  private static final int JOBS_PER_WARM_UP_SECOND = 10;
  private static final int MAX_WARM_UP_SECONDS = 30;

  static TraceLoad read(Path file, int jobs) {
    List<Path> files = DataFiles.expand(List.of(file));
    return new TraceLoad(JobTrace.read(files, JobFormat.of(null, files), jobs, Progress.SILENT));
  }

  /** The seed draws the weights. */
  Arrivals arrivals(int slots, int seed) {
    return new Arrivals(
        Arrivals.Shape.TRACE,
        LOAD * slots * 1e3 / MEAN_WORK.toMillis(),
        1,
        trace.jobs().size(),
        Duration.ofDays(1),
        MEAN_WORK,
        MAX_WEIGHT,
        trace,
        seed);
  }

  /**
   * A JVM needs far longer than the others to reach its usual speed. A small trial cuts it short.
   */
  Duration jvmWarmUp() {
    return Duration.ofSeconds(
        Math.min(MAX_WARM_UP_SECONDS, 1 + trace.jobs().size() / JOBS_PER_WARM_UP_SECOND));
  }

  /** Runs jobs of 0.1 ms, which have nothing to do with the trace. */
  static void warmUp(LoadTarget target, Duration time) throws InterruptedException {
    Arrivals jobs = Product.jobsFor(time, Duration.ofNanos(100_000), MAX_WEIGHT);
    SideBySide.requireNoFailures(
        new LoadDriver(target, LoadDriver.Listener.NONE, Progress.SILENT)
            .closedLoop(jobs, 4 * ComparedScheduler.NODES, SideBySide.COMPLETION_TIMEOUT));
  }

  static Measurement play(LoadTarget target, Arrivals jobs, LoadDriver.Listener listener)
      throws InterruptedException {
    return SideBySide.requireNoFailures(
        new LoadDriver(target, listener, Progress.SILENT)
            .openLoop(jobs, SideBySide.COMPLETION_TIMEOUT));
  }
}
