package dev.edgewise.benchmarks.peers;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.model.Ticks;
import dev.edgewise.algorithms.ondisc.simulation.Simulation;
import dev.edgewise.algorithms.ondisc.simulation.SizeKnowledge;
import dev.edgewise.algorithms.ondisc.simulation.Speed;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.loadtests.load.Arrivals;
import dev.edgewise.loadtests.load.LoadDriver;
import dev.edgewise.loadtests.load.LoadTarget;
import dev.edgewise.loadtests.load.Measurement;
import dev.edgewise.loadtests.load.RunInstance;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;

/** Weighted response time on a trace when no scheduler is told a size. */
record HiddenSizes(RoundResults figures, TraceLoad load) {
  /** A node's default. */
  private static final double FAIRNESS = 0.05;

  /** One kind of work, as each system runs it. */
  private record Variant(
      String name,
      int nodes,
      int slotsEach,
      Function<EdgewiseSite, LoadTarget> onEdgewise,
      Function<DaskCluster, LoadTarget> onDask) {
    int slots() {
      return nodes * slotsEach;
    }
  }

  void waitingRound(int seed) throws IOException, InterruptedException {
    round(
        new Variant(
            "waiting",
            ComparedScheduler.NODES,
            1,
            EdgewiseSite::timedWithoutEstimates,
            dask -> dask.target(Work.TIMED)),
        seed);
  }

  /**
   * Both systems get the machine as an operator would give it: one worker, a slot for each core.
   */
  void computingRound(int seed) throws IOException, InterruptedException {
    Computation work = Computation.calibrated();
    round(
        new Variant(
            "computing",
            1,
            Runtime.getRuntime().availableProcessors(),
            edgewise -> edgewise.target(work),
            dask -> dask.target(work)),
        seed);
  }

  private void round(Variant variant, int seed) throws IOException, InterruptedException {
    Arrivals jobs = load.arrivals(variant.slots(), seed);
    List<NodeInfo> nodes;
    String edgewise;
    try (EdgewiseSite site = new EdgewiseSite(variant.nodes(), variant.slotsEach())) {
      LoadTarget target = variant.onEdgewise().apply(site);
      TraceLoad.warmUp(withUnevenSizes(target), load.jvmWarmUp().multipliedBy(2));
      nodes = site.nodes();
      edgewise = nodes.get(0).policy() + ", " + variant.name() + ": cost";
      RunInstance instance = new RunInstance(nodes, false);
      Measurement run = TraceLoad.play(target, jobs, instance);
      figures.add(edgewise + " s", run.cost());
      figures.add(
          edgewise + " / replay of measured run times",
          instance.ratio(run, Progress.SILENT).overReplay());
      figures.add(
          edgewise + " / replay of the trace's sizes",
          run.cost() / replaySeconds(jobs, nodes, Policy.named(nodes.get(0).policy())));
    }
    String dask = "Dask by weight, " + variant.name() + ": cost";
    // Dask is at its best with all slots in one worker: one queue, and no message between tasks.
    try (DaskCluster cluster = new DaskCluster(1, variant.slots(), Arrivals.Arrival::weight)) {
      LoadTarget target = variant.onDask().apply(cluster);
      TraceLoad.warmUp(withUnevenSizes(target), TraceLoad.SHORT_WARM_UP);
      double cost = TraceLoad.play(target, jobs, LoadDriver.Listener.NONE).cost();
      figures.add(dask + " s", cost);
      figures.add(
          dask + " / central-priority replay",
          cost / replaySeconds(jobs, nodes, Policy.CENTRAL_PRIORITY));
    }
    figures.addRatio(edgewise + " s", dask + " s");
  }

  /**
   * Makes a warm-up pause and move jobs, or the JVM would compile that code during the trace. The
   * sizes, about 2 ms, and the kinds say nothing true of the trace's.
   */
  private static LoadTarget withUnevenSizes(LoadTarget target) {
    return (index, job) -> {
      SplittableRandom random = new SplittableRandom(index);
      int kind = random.nextInt(4);
      long micros = 1 + Math.round(200 * Math.exp(kind + random.nextGaussian()));
      return target.run(index, new Arrivals.Arrival(0, micros, job.weight(), "warm-up-" + kind));
    };
  }

  /** Replays the jobs as they were meant, so nothing that slowed them down is excused. */
  private static double replaySeconds(Arrivals arrivals, List<NodeInfo> nodes, Policy policy) {
    Ticks noDelay = Ticks.zero(nodes.size());
    List<Job> jobs = new ArrayList<>();
    for (Arrivals.Arrival job : arrivals.stream().toList()) {
      jobs.add(
          new Job(
              String.valueOf(jobs.size()),
              job.offsetNanos() / 1_000,
              job.weight(),
              Ticks.of(nodes.size(), node -> job.workMicros()),
              noDelay,
              noDelay,
              new Job.Description("default", requireNonNullElse(job.kind(), ""), 1, 0)));
    }
    List<Server> servers =
        nodes.stream()
            .map(node -> new Server(node.name(), true, node.slots(), node.speed()))
            .toList();
    Simulation.Settings settings =
        new Simulation.Settings(policy, Speed.ONE, FAIRNESS, SizeKnowledge.HIDDEN);
    return (double) Simulation.run(new Instance(servers, jobs), settings).cost() / 1e6;
  }
}
