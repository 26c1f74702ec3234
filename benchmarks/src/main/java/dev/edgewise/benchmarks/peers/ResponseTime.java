package dev.edgewise.benchmarks.peers;

import dev.edgewise.benchmarks.Product;
import dev.edgewise.loadtests.jobs.JobFormat;
import dev.edgewise.loadtests.jobs.JobTrace;
import dev.edgewise.loadtests.load.Arrivals;
import dev.edgewise.loadtests.load.FleetTarget;
import dev.edgewise.loadtests.load.LoadDriver;
import dev.edgewise.loadtests.load.LoadTarget;
import dev.edgewise.loadtests.load.Measurement;
import dev.edgewise.loadtests.load.RunInstance;
import dev.edgewise.tables.input.DataFiles;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Weighted response time on a trace's sizes and arrivals, with one slot on each node. */
final class ResponseTime {
  private static final int JOBS = 300;
  private static final int MAX_WEIGHT = 10;
  private static final double LOAD = 0.8;
  private static final Duration MEAN_WORK = Duration.ofMillis(200);

  private final RoundResults figures;
  private final JobTrace trace;

  ResponseTime(RoundResults figures, Path file) {
    this.figures = figures;
    List<Path> files = DataFiles.expand(List.of(file));
    trace = JobTrace.read(files, JobFormat.of(null, files), JOBS, Progress.SILENT);
  }

  /** The seed draws the weights. */
  void round(int seed) throws IOException, InterruptedException {
    double rate = LOAD * ComparedScheduler.NODES * 1e3 / MEAN_WORK.toMillis();
    Arrivals jobs =
        new Arrivals(
            Arrivals.Shape.TRACE,
            rate,
            1,
            JOBS,
            Duration.ofHours(1),
            MEAN_WORK,
            MAX_WEIGHT,
            trace,
            seed);
    try (EdgewiseSite edgewise = new EdgewiseSite(1)) {
      FleetTarget target = edgewise.target(Work.TIMED);
      RunInstance instance = new RunInstance(target.nodes(), false);
      RunInstance.Ratio ratio =
          instance.ratio(measure("Edgewise", target, jobs, instance), Progress.SILENT);
      figures.add("Edgewise: cost / its replay", ratio.overReplay());
      figures.add("Edgewise: cost / lower bound", ratio.atMost());
    }
    beside("Hazelcast", new HazelcastExecutor(1), jobs);
    beside("Nomad", new NomadAgent(1), jobs);
    beside("Dask by weight", new DaskCluster(1, Arrivals.Arrival::weight), jobs);
    beside(
        "Dask by weight over size",
        new DaskCluster(1, job -> 1e6 * job.weight() / Math.max(1, job.workMicros())),
        jobs);
  }

  private void beside(String name, ComparedScheduler peer, Arrivals jobs)
      throws InterruptedException {
    try (peer) {
      measure(name, peer.target(Work.TIMED), jobs, LoadDriver.Listener.NONE);
    }
    figures.addRatio("Edgewise: cost s", name + ": cost s");
  }

  private Measurement measure(
      String name, LoadTarget target, Arrivals jobs, LoadDriver.Listener listener)
      throws InterruptedException {
    // A JVM needs far longer than the others to reach its usual speed.
    Duration warmUp =
        Duration.ofSeconds(name.equals("Edgewise") || name.equals("Hazelcast") ? 30 : 1);
    Arrivals warmUpJobs = Product.jobsFor(warmUp, Duration.ofNanos(100_000), MAX_WEIGHT);
    new LoadDriver(target, LoadDriver.Listener.NONE, Progress.SILENT)
        .closedLoop(warmUpJobs, 4 * ComparedScheduler.NODES, SideBySide.PATIENCE);
    Measurement run =
        SideBySide.flawless(
            new LoadDriver(target, listener, Progress.SILENT).openLoop(jobs, SideBySide.PATIENCE));
    figures.add(name + ": cost s", run.cost());
    return run;
  }
}
