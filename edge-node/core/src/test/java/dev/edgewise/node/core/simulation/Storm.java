package dev.edgewise.node.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.peers.SilenceTimeouts;
import dev.edgewise.node.core.port.QueueLimit;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.peer.Takeover;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/**
 * One seeded story: a fleet takes jobs while things break, then everything heals and all work must
 * end. In every fourth the faults are ones that no job should notice, in another fourth nodes drain
 * and hand their jobs over, and in yet another the coordinator rents from a cloud. In four of five,
 * homes have standbys.
 */
public final class Storm {
  private static final long SECOND = 1_000_000;
  private static final List<Policy> MIXED_POLICIES =
      List.of(Policy.ONDISC_PLUS, Policy.ONDISC, Policy.OWN_FINISH, Policy.LEAST_LOADED);
  private static final long LENGTH_MICROS = 20 * SECOND;

  /** What happened, to show that the stories reach the cases that matter. */
  public record Tally(
      long events,
      Map<JobState, Integer> endings,
      int retries,
      int preemptions,
      int declines,
      int moves,
      int handovers,
      int cloudMachines,
      int cloudTasks,
      int calls,
      int released,
      int reruns,
      int arrays,
      int takeovers,
      int staleTakeovers,
      int secondFailures) {}

  private final SimFleet fleet;
  private final Random random;
  private final boolean mild;
  private final boolean drains;
  private final boolean cloud;
  private final boolean bursts;
  private final List<SimNode> nodes = new ArrayList<>();
  private final List<String> ids = new ArrayList<>();
  private final StormCalls calls;
  private final boolean hasCalls;
  private final StormGraphs graphs;
  private final boolean hasGraphs;
  private final StormCopies copies;
  private final boolean hasCopies;
  private int unanswered;
  private int unhealed;

  /**
   * Draws policies, tenants and what jobs need; null in a story of one-slot jobs under plain
   * OnDisc.
   */
  private final Random variety;

  private Storm(long seed, boolean plain) {
    variety = plain ? null : new Random(new SplittableRandom(~seed).nextLong());
    fleet = new SimFleet(seed);
    random = fleet.random;
    mild = seed % 4 == 0;
    drains = seed % 4 == 1;
    cloud = seed % 4 == 2;
    bursts = !plain && variety.nextBoolean();
    hasCalls = !plain && seed % 3 == 0;
    calls = new StormCalls(fleet, new Random(new SplittableRandom(seed).split().nextLong()), nodes);
    hasGraphs = !plain && seed % 3 == 2;
    graphs = new StormGraphs(fleet, new Random(new SplittableRandom(seed).split().nextLong()));
    fleet.network.encodes = seed % 7 == 0;
    fleet.promises.hasDrains = drains;
    hasCopies = !plain && seed % 5 != 0;
    copies =
        new StormCopies(
            fleet,
            new Random(new SplittableRandom(seed + 1).split().nextLong()),
            nodes,
            new Faults());
  }

  /** Throws an {@link AssertionError} that names the seed if a promise is broken. */
  public static Tally run(long seed) {
    return run(seed, false);
  }

  static Tally run(long seed, boolean plain) {
    try {
      return new Storm(seed, plain).tell();
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
    }
  }

  private Tally tell() {
    buildFleet();
    for (int i = 10 + random.nextInt(30); i > 0; i--) {
      planJob("job-" + i);
    }
    if (hasGraphs) {
      graphs.plan(nodes, LENGTH_MICROS);
    }
    if (hasCalls) {
      calls.plan(LENGTH_MICROS);
    }
    if (mild) {
      atRandom(() -> breakFor(random.nextLong(12 * SECOND), fleet.isolate(anyNode())));
    } else {
      IntStream.range(0, 1 + random.nextInt(8)).forEach(fault -> atRandom(this::breakSomething));
    }
    if (hasCopies && !mild) {
      copies.plan(LENGTH_MICROS, !drains && !cloud);
    }
    IntStream.range(0, drains ? 1 + random.nextInt(4) : 0)
        .forEach(drain -> atRandom(() -> drain(anyNode())));
    fleet.time.runFor(Durations.ofMicros(LENGTH_MICROS));
    fleet.network.lossRate = 0;
    fleet.cloud.failureRate = 0;
    if (!fleet.time.runUntil(() -> unhealed == 0 && unanswered == 0, Duration.ofMinutes(10))) {
      throw new AssertionError(unanswered + " submissions were never accepted");
    }
    fleet.settle(Duration.ofMinutes(10));
    assertThat(fleet.node("n1").spent("machines"))
        .as("what was charged for the time that machines ran")
        .isGreaterThanOrEqualTo(fleet.cloud.used() - 1e-4);
    return tally();
  }

  private void buildFleet() {
    fleet.network.delayMicros = 100 + random.nextLong(40_000);
    fleet.network.jitterMicros = random.nextLong(60_000);
    fleet.network.lossRate = random.nextDouble() * 0.2;
    fleet.network.repeatRate = random.nextDouble() * 0.2;
    fleet.network.stragglerRate = random.nextDouble() * 0.05;
    for (int i = 2 + random.nextInt(3); i > 0; i--) {
      SimNode node = fleet.add("n" + i);
      node.settings.slots = 1 + random.nextInt(2);
      node.settings.speed = 0.5 + random.nextDouble() * 1.5;
      node.settings.fairness = new Fairness(0.1, 100_000);
      node.settings.limit = new QueueLimit(4 + random.nextInt(30), Long.MAX_VALUE);
      node.settings.clockSkewMicros = random.nextLong(3_600 * SECOND);
      if (!mild) {
        node.settings.timeouts =
            new SilenceTimeouts(
                Duration.ofMillis(random.nextInt(2_000)),
                Duration.ofSeconds(2 + random.nextInt(10)));
      }
      node.settings.transferMicros = random.nextLong(2 * SECOND);
      node.settings.transferFailureRate = random.nextDouble() * 0.3;
      node.settings.storeOutputsMicros = random.nextLong(SECOND);
      node.settings.stepsPerTurn = 1 + random.nextInt(4);
      node.disk.slowestSyncMicros = 1 + random.nextLong(200_000);
      nodes.add(node);
    }
    if (random.nextBoolean() || cloud) {
      nodes.forEach(node -> node.settings.coordinator = "n1");
    }
    fleet.node("n1").settings.cloudTiers = cloud;
    fleet.cloud.failureRate = random.nextDouble() * 0.2;
    nodes.forEach(node -> node.settings.policy = Policy.ONDISC);
    if (variety != null) {
      varyFleet();
    }
    if (hasCopies) {
      copies.configure(mild, !cloud && !drains);
    }
    nodes.forEach(SimNode::start);
    if (hasCopies) {
      fleet.introduce();
    }
  }

  /** Most fleets run the default policy throughout, and some a mix. */
  private void varyFleet() {
    boolean mixed = variety.nextInt(4) == 0;
    for (SimNode node : nodes) {
      node.settings.policy =
          mixed ? MIXED_POLICIES.get(variety.nextInt(MIXED_POLICIES.size())) : Policy.ONDISC_PLUS;
    }
    SimNode.Settings large = nodes.get(variety.nextInt(nodes.size())).settings;
    large.slots = 2 + variety.nextInt(2);
    large.gpus = List.of(3, 5);
  }

  private void vary(JobSpec.Builder job) {
    JobSpec plain = job.build();
    if (variety.nextInt(3) == 0) {
      job.estimate(null);
    }
    if (plain.workers() == null) {
      job.preemptible(variety.nextInt(6) == 0 ? false : null);
    }
    if (plain.workers() == null && plain.requires().isEmpty()) {
      job.cpus(variety.nextInt(6) == 0 ? 2 : null);
      job.gpus(variety.nextInt(6) == 0 ? 1 + variety.nextInt(2) : null);
    }
  }

  private void planJob(String id) {
    Duration work = Durations.ofMicros((long) (1_000 * Math.pow(6_000, random.nextDouble())));
    JobSpec.Builder job =
        SimDriver.job(id, work, random.nextInt(8) == 0 ? 1 + random.nextInt(2) : 0)
            .weight(1 + random.nextInt(10))
            .retries(random.nextInt(3));
    switch (random.nextInt(8)) {
      case 0 -> job.timeout(work.dividedBy(2));
      case 1 -> job.memory(new ByteSize(400 + random.nextInt(600)));
      case 2, 3 -> job.require("node", anyNode().name);
      case 4 -> job.estimate(work.dividedBy(10));
      default -> job.estimate(work);
    }
    if (!mild && random.nextInt(12) == 0) {
      job.workers(2).memory(new ByteSize(random.nextInt(500))).requires(Map.of());
    }
    boolean hasFiles = random.nextInt(3) == 0;
    if (hasFiles) {
      job.input(SimJobFiles.INPUT).output("out");
    }
    if (cloud && job.build().workers() == null && random.nextInt(4) == 0) {
      job.requires(Map.of("tier", hasFiles || random.nextBoolean() ? "machines" : "tasks"));
    }
    if (variety != null) {
      vary(job);
    }
    String tenant = variety == null || variety.nextInt(3) > 0 ? "default" : "other";
    SimNode home = anyNode();
    ids.add(id);
    unanswered++;
    // Every other story has its jobs come in bursts, so that many wait and some move.
    long at = random.nextLong(LENGTH_MICROS);
    fleet.time.after(
        bursts ? at - at % (LENGTH_MICROS / 3) : at,
        () -> submitUntilAccepted(home, home.disk, tenant, job.build(), new AtomicBoolean()));
    if (random.nextInt(8) == 0) {
      atRandom(() -> home.cancel(id));
    }
  }

  /** A client resends until it has an answer. It gives up on a home that has lost its disk. */
  private void submitUntilAccepted(
      SimNode home, SimDisk disk, String tenant, JobSpec job, AtomicBoolean answered) {
    Runnable done = () -> unanswered -= answered.getAndSet(true) ? 0 : 1;
    if (!home.disk.equals(disk)) {
      done.run();
    } else if (!answered.get()) {
      home.submit(
          tenant,
          job,
          status -> {
            // A gang is refused with 400 while its controller has met too few nodes.
            assertThat(status).isIn(200, 202, job.workers() == null ? 202 : 400, 429, 503);
            if (status < 300) {
              done.run();
            }
          });
      fleet.time.after(
          1 + random.nextLong(SECOND),
          () -> submitUntilAccepted(home, disk, tenant, job, answered));
    }
  }

  private void breakSomething() {
    SimNode node = anyNode();
    long duration = random.nextBoolean() ? random.nextLong(SECOND) : random.nextLong(15 * SECOND);
    SimDisk disk = node.disk;
    SimLoop process = node.loop;
    switch (random.nextInt(13)) {
      case 0, 1, 2 -> breakFor(duration, fleet.isolate(node));
      case 3, 4 -> breakFor(duration, fleet.network.cut(node.name, anyNode().name));
      case 5 -> {
        process.freeze();
        breakFor(duration, process::thaw);
      }
      case 6 -> {
        disk.failing = true;
        breakFor(duration, () -> disk.failing = false);
      }
      case 7 -> {
        process.run(
            () ->
                node.core.shutDown(
                    Durations.ofMicros(duration / 2),
                    Duration.ZERO,
                    () -> crash(node, process, SECOND, false)));
        breakFor(duration, () -> crash(node, process, SECOND, false));
      }
      case 8 -> {
        long step = random.nextBoolean() ? 3_600 * SECOND : 7 * 365 * 86_400 * SECOND;
        node.settings.clockSkewMicros += random.nextBoolean() ? step : -step;
      }
      // An heir that loses its disk in mid hand-over may have started what it is then given again,
      // and a coordinator that loses its own forgets its machines.
      default -> crash(node, process, duration, !drains && !cloud && random.nextInt(8) == 0);
    }
  }

  /**
   * An operator drains a node, and stops it when that is done or has taken too long. It comes back
   * later.
   */
  private void drain(SimNode node) {
    SimLoop process = node.loop;
    Runnable restart = () -> crash(node, process, random.nextLong(5 * SECOND), false);
    breakFor(random.nextLong(30 * SECOND), restart);
    pollDrain(node, process, restart);
  }

  private void pollDrain(SimNode node, SimLoop process, Runnable restart) {
    Runnable again = () -> process.after(SECOND / 2, () -> pollDrain(node, process, restart));
    process.run(
        () ->
            node.calls.ask(
                node.name,
                new Queries.Drain(),
                Reply.of(
                    status -> {
                      if (status.done()) {
                        assertThat(node.disk.jobs())
                            .as("what %s has once it is drained", node.name)
                            .allMatch(job -> job.history().stage() instanceof Stage.Moved);
                        node.core.shutDown(Duration.ZERO, Duration.ZERO, restart);
                      } else {
                        again.run();
                      }
                    },
                    noHeir -> again.run())));
  }

  private void crash(SimNode node, SimLoop process, long downMicros, boolean losingItsDisk) {
    if (process.isAlive()) {
      node.crash();
      if (losingItsDisk) {
        node.replaceDisk();
      } else if (random.nextInt(4) == 0) {
        // As on a box with no battery for its clock.
        node.settings.clockSkewMicros -= random.nextLong(60 * SECOND);
      }
      breakFor(
          downMicros,
          () -> {
            node.start();
            if (hasCopies) {
              fleet.introduce(node);
            }
          });
    }
  }

  private void breakFor(long micros, Runnable heal) {
    unhealed++;
    fleet.time.after(
        micros,
        () -> {
          heal.run();
          unhealed--;
        });
  }

  private void atRandom(Runnable action) {
    fleet.time.after(random.nextLong(LENGTH_MICROS), action);
  }

  private SimNode anyNode() {
    return nodes.get(random.nextInt(nodes.size()));
  }

  private Tally tally() {
    Map<JobState, Integer> endings = new EnumMap<>(JobState.class);
    int retries = 0;
    int cloudTasks = 0;
    for (String id : ids) {
      SimNode home = fleet.promises.homeOf(id);
      Job job = home == null ? null : home.job(id);
      List<SimDriver.Start> starts =
          fleet.starts(id).stream().filter(start -> start.rank() == 0).toList();
      if (job != null) {
        endings.merge(job.state(), 1, Integer::sum);
        cloudTasks += "tasks".equals(job.tier()) ? 1 : 0;
        retries += Math.max(0, starts.size() - 1);
        assertThat(job.state().isFinal()).as("%s is final", job).isTrue();
        assertThat(starts.size())
            .as("starts of %s", job)
            .isLessThanOrEqualTo(
                job.spec().retries() == 0 || !fleet.promises.isFromStaleCopy()
                    ? job.spec().retries() + 1
                    : Integer.MAX_VALUE);
        if (mild && job.spec().timeout() == null && job.spec().command().get(2).equals("-0")) {
          assertThat(job.attempt()).as("attempts of the healthy %s", job).isOne();
          assertThat(job.state())
              .as("the healthy %s", job)
              .isIn(JobState.SUCCEEDED, JobState.CANCELLED);
        }
      }
    }
    return new Tally(
        fleet.time.eventCount(),
        endings,
        retries,
        nodes.stream().mapToInt(node -> node.preemptions).sum(),
        nodes.stream().mapToInt(node -> node.declines).sum(),
        nodes.stream().mapToInt(node -> node.moves).sum(),
        fleet.promises.handovers,
        fleet.cloud.machinesStarted(),
        cloudTasks,
        calls.check(),
        graphs.released(),
        graphs.reruns(),
        fleet.promises.isFromStaleCopy() ? 0 : fleet.promises.graphs.checkArrays(),
        copies.takeovers().size(),
        (int) copies.takeovers().stream().filter(Takeover::stale).count(),
        copies.secondFailures);
  }

  private final class Faults implements StormCopies.Faults {
    @Override
    public void crash(SimNode node, long downMicros, boolean losingItsDisk) {
      Storm.this.crash(node, node.loop, downMicros, losingItsDisk);
    }

    @Override
    public void breakFor(long micros, Runnable heal) {
      Storm.this.breakFor(micros, heal);
    }
  }
}
