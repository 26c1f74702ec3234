package dev.edgewise.benchmarks.peers;

import dev.edgewise.loadtests.load.Arrivals;
import dev.edgewise.loadtests.load.FleetTarget;
import dev.edgewise.loadtests.load.LoadDriver;
import dev.edgewise.loadtests.load.LoadTarget;
import dev.edgewise.loadtests.load.Measurement;
import dev.edgewise.loadtests.load.RunInstance;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.time.Duration;

/** Weighted response time on a trace, with exact estimates and one slot on each node. */
record ResponseTime(RoundResults figures, TraceLoad load, boolean onlyDask) {
  void round(int seed) throws IOException, InterruptedException {
    Arrivals jobs = load.arrivals(ComparedScheduler.NODES, seed);
    try (EdgewiseSite edgewise = new EdgewiseSite(1)) {
      FleetTarget target = edgewise.target(Work.TIMED);
      RunInstance instance = new RunInstance(target.nodes(), false);
      Measurement run = measure("Edgewise", target, load.jvmWarmUp(), jobs, instance);
      RunInstance.Ratio ratio = instance.ratio(run, Progress.SILENT);
      figures.add("Edgewise: cost / its replay", ratio.overReplay());
      figures.add("Edgewise: cost / lower bound", ratio.atMost());
    }
    if (!onlyDask) {
      beside("Hazelcast", new HazelcastExecutor(1), load.jvmWarmUp(), jobs);
    }
    beside(
        "Dask by weight",
        new DaskCluster(ComparedScheduler.NODES, 1, Arrivals.Arrival::weight),
        TraceLoad.SHORT_WARM_UP,
        jobs);
    beside(
        "Dask by weight over size",
        new DaskCluster(
            ComparedScheduler.NODES, 1, job -> 1e6 * job.weight() / Math.max(1, job.workMicros())),
        TraceLoad.SHORT_WARM_UP,
        jobs);
  }

  private void beside(String name, ComparedScheduler peer, Duration warmUp, Arrivals jobs)
      throws InterruptedException {
    try (peer) {
      measure(name, peer.target(Work.TIMED), warmUp, jobs, LoadDriver.Listener.NONE);
    }
    figures.addRatio("Edgewise: cost s", name + ": cost s");
  }

  private Measurement measure(
      String name, LoadTarget target, Duration warmUp, Arrivals jobs, LoadDriver.Listener listener)
      throws InterruptedException {
    TraceLoad.warmUp(target, warmUp);
    Measurement run = TraceLoad.play(target, jobs, listener);
    figures.add(name + ": cost s", run.cost());
    return run;
  }
}
