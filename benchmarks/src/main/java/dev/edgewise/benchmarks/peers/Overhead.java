package dev.edgewise.benchmarks.peers;

import dev.edgewise.api.Job;
import dev.edgewise.benchmarks.Product;
import dev.edgewise.loadtests.load.LoadDriver;
import dev.edgewise.loadtests.load.LoadTarget;
import dev.edgewise.loadtests.load.Measurement;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.time.Duration;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/** Rate and latency on jobs that take no time. */
record Overhead(RoundResults figures) {
  /** Hazelcast's default for a member. */
  private static final int SLOTS = 16;

  private static final int IN_FLIGHT = 64;
  // Four JVMs on a small machine compile for this long.
  private static final Duration JVM_WARM_UP = Duration.ofSeconds(60);
  private static final Duration WARM_UP = Duration.ofSeconds(3);
  private static final Duration TIMED = Duration.ofSeconds(10);
  private static final Duration TIMED_ALONE = Duration.ofSeconds(4);

  void round() throws IOException, InterruptedException {
    try (EdgewiseSite edgewise = new EdgewiseSite(SLOTS)) {
      measure("Edgewise: no-op", edgewise.halfAway(Work.NOTHING), JVM_WARM_UP);
      measure("Edgewise: process", edgewise.halfAway(Work.PROCESS), TIMED);
    }
    try (ComparedScheduler hazelcast = new HazelcastExecutor(SLOTS)) {
      measure("Hazelcast: no-op", hazelcast.target(Work.NOTHING), JVM_WARM_UP);
    }
    try (ComparedScheduler dask = new DaskCluster(ComparedScheduler.NODES, SLOTS, job -> 0)) {
      measure("Dask: no-op", dask.target(Work.NOTHING), WARM_UP);
    }
    try (ComparedScheduler nomad = new NomadAgent(SLOTS)) {
      measure("Nomad: process", nomad.target(Work.PROCESS), Duration.ofMillis(100));
    }
    try (ComparedScheduler bare = new BareProcesses(SLOTS)) {
      measure("Bare: process", bare.target(Work.PROCESS), WARM_UP);
    }
    figures.addRatio("Edgewise: no-op jobs/s", "Hazelcast: no-op jobs/s");
    figures.addRatio("Edgewise: no-op jobs/s", "Dask: no-op jobs/s");
    figures.addRatio("Edgewise: no-op p50 ms", "Dask: no-op p50 ms");
    figures.addRatio("Edgewise: process jobs/s", "Nomad: process jobs/s");
    figures.addRatio("Edgewise: process p50 ms", "Nomad: process p50 ms until it starts");
    figures.addRatio("Edgewise: process jobs/s", "Bare: process jobs/s");
  }

  private void measure(String name, LoadTarget target, Duration warmUp)
      throws InterruptedException {
    run(target, IN_FLIGHT, warmUp, LoadDriver.Listener.NONE);
    long[] away = {0};
    Measurement busy =
        run(
            target,
            IN_FLIGHT,
            TIMED,
            (job, due, response, result) ->
                away[0] += result instanceof Job ran && !ran.home().equals(ran.node()) ? 1 : 0);
    figures.add(name + " jobs/s", busy.rate());
    if (away[0] > 0) {
      figures.add(name + " share run away from home", (double) away[0] / busy.succeeded());
    }
    run(target, 1, Duration.ofSeconds(2), LoadDriver.Listener.NONE);
    DescriptiveStatistics untilStart = new DescriptiveStatistics();
    Measurement alone =
        run(
            target,
            1,
            TIMED_ALONE,
            (job, due, response, result) -> {
              if (result instanceof Duration time) {
                untilStart.addValue(time.toNanos() / 1e6);
              }
            });
    figures.add(name + " p50 ms", alone.latencyMs().p50());
    if (untilStart.getN() > 0) {
      figures.add(name + " p50 ms until it starts", untilStart.getPercentile(50));
    }
  }

  static Measurement run(
      LoadTarget target, int inFlight, Duration time, LoadDriver.Listener listener)
      throws InterruptedException {
    return SideBySide.flawless(
        new LoadDriver(target, listener, Progress.SILENT)
            .closedLoop(Product.jobsFor(time, Duration.ZERO, 1), inFlight, SideBySide.PATIENCE));
  }
}
