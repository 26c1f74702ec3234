package dev.edgewise.benchmarks.peers;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * Rate, latency and cost of jobs that take no time. The systems run side by side and take short
 * turns, so that a slow spell of the machine meets them alike.
 */
record Overhead(RoundResults figures, int rounds, Work work) {
  /* Collecting garbage takes up to a tenth of a node's time here. A heap of five times the live
   * data would halve that, and is not worth the memory on a small box. */

  /** Hazelcast's default for a member. */
  private static final int SLOTS = 16;

  private static final int ARRAY_TASKS = 2_000;

  // Four JVMs on a small machine compile for this long.
  private static final Duration JVM_WARM_UP = Duration.ofSeconds(60);
  private static final Duration WARM_UP = Duration.ofSeconds(10);

  void run() throws IOException, InterruptedException {
    try (EdgewiseSite one = new EdgewiseSite(ComparedScheduler.NODES, SLOTS, 1);
        EdgewiseSite two = new EdgewiseSite(ComparedScheduler.NODES, SLOTS, 2);
        JobCosts ofOne = new JobCosts(one.processes());
        JobCosts ofTwo = new JobCosts(two.processes())) {
      if (work == Work.NOTHING) {
        compareNoOps(
            new Contender("No-op", one.halfAway(Work.NOTHING), ofOne),
            new Contender("No-op, two copies", two.halfAway(Work.NOTHING), ofTwo),
            new Contender("Array", one.arraysHalfAway(ARRAY_TASKS), ofOne, 2, ARRAY_TASKS),
            new Contender(
                "Array, two copies", two.arraysHalfAway(ARRAY_TASKS), ofTwo, 2, ARRAY_TASKS));
      } else { // Processes alone would leave the nodes' common code uncompiled for minutes.
        warmUp(
            WARM_UP.multipliedBy(2),
            List.of(
                new Contender("", one.halfAway(Work.NOTHING), ofOne),
                new Contender("", two.halfAway(Work.NOTHING), ofTwo)));
        compareProcesses(
            new Contender("Process", one.halfAway(Work.PROCESS), ofOne),
            new Contender("Process, two copies", two.halfAway(Work.PROCESS), ofTwo));
      }
    }
  }

  private void compareNoOps(Contender one, Contender two, Contender array, Contender arrayOfTwo)
      throws IOException, InterruptedException {
    try (ComparedScheduler executor = new HazelcastExecutor(SLOTS);
        ComparedScheduler cluster = new DaskCluster(ComparedScheduler.NODES, SLOTS, job -> 0);
        ComparedScheduler bus = new BusFloor();
        JobCosts ofExecutor = new JobCosts(executor.processes());
        JobCosts ofCluster = new JobCosts(cluster.processes());
        JobCosts ofBus = new JobCosts(bus.processes())) {
      Contender hazelcast = new Contender("Hazelcast", executor.target(Work.NOTHING), ofExecutor);
      Contender dask = new Contender("Dask", cluster.target(Work.NOTHING), ofCluster);
      Contender floor = new Contender("Floor", bus.target(Work.NOTHING), ofBus);
      warmUp(JVM_WARM_UP, List.of(one, two, hazelcast));
      warmUp(WARM_UP, List.of(array, arrayOfTwo, dask, floor));
      figures.inRounds(
          rounds,
          round -> {
            takeTurns(round, List.of(one, hazelcast, two, array, floor, arrayOfTwo, dask));
            compare(List.of(one, two, array, arrayOfTwo), "jobs/s", hazelcast);
            compare(List.of(one, two), "jobs/s", dask);
            compare(List.of(one, two), "p50 ms", dask);
            compare(List.of(one, two), "p50 ms", floor);
            compare(List.of(two), "jobs/s", one);
          });
    }
  }

  private void compareProcesses(Contender one, Contender two)
      throws IOException, InterruptedException {
    try (ComparedScheduler threads = new BareProcesses(SLOTS);
        ComparedScheduler agent = new NomadAgent(SLOTS);
        JobCosts ofThreads = new JobCosts(threads.processes());
        JobCosts ofAgent = new JobCosts(agent.processes())) {
      Contender bare = new Contender("ProcessBuilder", threads.target(Work.PROCESS), ofThreads);
      Contender nomad = new Contender("Nomad", agent.target(Work.PROCESS), ofAgent);
      warmUp(WARM_UP.multipliedBy(2), List.of(one, two));
      warmUp(WARM_UP, List.of(bare));
      Contender.run(nomad.target(), 1, Duration.ofSeconds(1));
      figures.inRounds(
          rounds,
          round -> {
            takeTurns(round, List.of(one, bare, two, nomad));
            compare(List.of(one, two), "jobs/s", bare);
            compare(List.of(one, two), "jobs/s", nomad);
            compare(List.of(two), "jobs/s", one);
          });
    }
  }

  private static void warmUp(Duration time, List<Contender> contenders)
      throws InterruptedException {
    for (Contender contender : contenders) {
      contender.warmUp(time);
    }
  }

  /** In a new order each round, since a system may go on working for a moment after its turn. */
  private void takeTurns(int round, List<Contender> contenders)
      throws IOException, InterruptedException {
    List<Contender> order = new ArrayList<>(contenders);
    Collections.shuffle(order, new Random(round));
    for (Contender contender : order) {
      contender.takeTurn(figures);
    }
  }

  private void compare(List<Contender> ours, String figure, Contender peer) {
    ours.forEach(
        each -> figures.addRatio(each.name() + ": " + figure, peer.name() + ": " + figure));
  }
}
