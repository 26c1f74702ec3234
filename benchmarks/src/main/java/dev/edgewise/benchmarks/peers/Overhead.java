package dev.edgewise.benchmarks.peers;

import dev.edgewise.api.Job;
import dev.edgewise.benchmarks.Product;
import dev.edgewise.loadtests.load.Driver;
import dev.edgewise.loadtests.load.Measurement;
import dev.edgewise.loadtests.load.Subject;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.time.Duration;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/** Rate and latency on jobs that take no time. */
final class Overhead {
  /** Hazelcast's default for a member. */
  private static final int SLOTS = 16;

  private static final int IN_FLIGHT = 64;
  // Four JVMs on a small machine compile for this long.
  private static final Duration JVM_WARM_UP = Duration.ofSeconds(60);
  private static final Duration WARM_UP = Duration.ofSeconds(3);
  private static final Duration TIMED = Duration.ofSeconds(10);
  private static final Duration TIMED_ALONE = Duration.ofSeconds(4);

  private final Figures figures;

  Overhead(Figures figures) {
    this.figures = figures;
  }

  void round() throws IOException, InterruptedException {
    try (EdgewiseSite edgewise = new EdgewiseSite(SLOTS)) {
      measure("Edgewise: no-op", edgewise.halfAway(Work.NOTHING), JVM_WARM_UP);
      measure("Edgewise: process", edgewise.halfAway(Work.PROCESS), TIMED);
    }
    try (Contender hazelcast = new HazelcastExecutor(SLOTS)) {
      measure("Hazelcast: no-op", hazelcast.subject(Work.NOTHING), JVM_WARM_UP);
    }
    try (Contender dask = new DaskCluster(SLOTS, job -> 0)) {
      measure("Dask: no-op", dask.subject(Work.NOTHING), WARM_UP);
    }
    try (Contender nomad = new NomadAgent(SLOTS)) {
      measure("Nomad: process", nomad.subject(Work.PROCESS), Duration.ofMillis(100));
    }
    try (Contender bare = new BareProcesses(SLOTS)) {
      measure("Bare: process", bare.subject(Work.PROCESS), WARM_UP);
    }
    figures.addRatio("Edgewise: no-op jobs/s", "Hazelcast: no-op jobs/s");
    figures.addRatio("Edgewise: no-op jobs/s", "Dask: no-op jobs/s");
    figures.addRatio("Edgewise: no-op p50 ms", "Dask: no-op p50 ms");
    figures.addRatio("Edgewise: process jobs/s", "Nomad: process jobs/s");
    figures.addRatio("Edgewise: process p50 ms", "Nomad: process p50 ms until it starts");
    figures.addRatio("Edgewise: process jobs/s", "Bare: process jobs/s");
  }

  private void measure(String name, Subject subject, Duration warmUp) throws InterruptedException {
    run(subject, IN_FLIGHT, warmUp, Driver.Listener.NONE);
    long[] away = {0};
    Measurement busy =
        run(
            subject,
            IN_FLIGHT,
            TIMED,
            (job, due, response, result) ->
                away[0] += result instanceof Job ran && !ran.home().equals(ran.node()) ? 1 : 0);
    figures.add(name + " jobs/s", busy.rate());
    if (away[0] > 0) {
      figures.add(name + " share run away from home", (double) away[0] / busy.succeeded());
    }
    run(subject, 1, Duration.ofSeconds(2), Driver.Listener.NONE);
    DescriptiveStatistics untilStart = new DescriptiveStatistics();
    Measurement alone =
        run(
            subject,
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

  private static Measurement run(
      Subject subject, int inFlight, Duration time, Driver.Listener listener)
      throws InterruptedException {
    return SideBySide.flawless(
        new Driver(subject, listener, Progress.SILENT)
            .closedLoop(Product.jobsFor(time, Duration.ZERO, 1), inFlight, SideBySide.PATIENCE));
  }
}
