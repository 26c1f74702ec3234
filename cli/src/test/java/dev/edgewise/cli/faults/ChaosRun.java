package dev.edgewise.cli.faults;

import static dev.edgewise.cli.faults.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * A fleet under load and random faults. {@code benchmarks/chaos} runs it. The seed fixes the jobs
 * and the faults, but not their timing against each other.
 */
@Timeout(2700)
class ChaosRun {
  private static final long SEED = Long.getLong("edgewise.seed", 1);
  private static final Duration GAP = Duration.ofMillis(250);

  private final Random dice = new Random(SEED);
  private final Map<String, Integer> faults = new TreeMap<>();
  private Lan lan;
  private Rig rig;
  private ChaosFleet fleet;

  @BeforeEach
  void open(@TempDir Path scratch) throws Exception {
    lan = new Lan();
    rig = new Rig(scratch);
  }

  @AfterEach
  void close() throws IOException {
    if (rig != null) {
      rig.close();
      lan.close();
    }
  }

  @Test
  void promisesHoldThroughKillsPartitionsAndLostDisks() throws Exception {
    fleet = new ChaosFleet(lan, rig, Duration.ZERO, Duration.ZERO, ChaosFleet.SHORT_TIMEOUTS);

    List<Job> jobs =
        underLoad(
            "kills, partitions and lost disks",
            Scale.of(1_500, 10_000),
            (load, round) -> {
              if (round % 2 == 0) {
                loseDisk(load, round % 6 == 0);
              } else {
                cutAndKill();
              }
            });

    assertThat(jobs)
        .as("the faults struck some job")
        .anyMatch(job -> job.state() == JobState.LOST || job.attempt() > 1);
  }

  @Test
  void promisesHoldOverDelayedAndJitteryLinks() throws Exception {
    assumeTrue(Files.isWritable(Path.of("/dev/net/tun")), "slow links need TAP devices");
    fleet =
        new ChaosFleet(
            lan, rig, Duration.ofMillis(30), Duration.ofMillis(25), ChaosFleet.SHORT_TIMEOUTS);

    underLoad(
        "slow links",
        Scale.of(500, 3_000),
        (load, round) -> {
          if (round % 3 == 1) {
            loseDisk(load, false);
          } else {
            cutAndKill();
          }
        });
  }

  @Test
  void noJobIsLostWhileEveryNodeRestartsInTurn() throws Exception {
    // On a busy machine a restart can outlast the short timeouts, which would rightly retry a job.
    fleet = new ChaosFleet(lan, rig, Duration.ZERO, Duration.ZERO, ChaosFleet.DEFAULT_TIMEOUTS);
    List<Victim> nodes = List.of(fleet.nodes());
    long start = System.nanoTime();

    try (Load load = new Load(Integer.MAX_VALUE, GAP, this::job)) {
      load.through(fleet.nodes());
      for (Victim node : nodes) {
        eventually(
            () ->
                assertThat(
                        node.api
                            .post("/v1/nodes/" + node.name + "/drain-for-restart", Map.of())
                            .get("done")
                            .asBoolean())
                    .isTrue());
        node.signal("TERM");
        eventually(() -> assertThat(Processes.isAlive(node.process().pid())).isFalse());
        node.start();
        Rig.awaitAllSeeAll(fleet.nodes());
        count("restarts");
      }
    }

    assertThat(check("a rolling restart", start))
        .allMatch(job -> job.state() == JobState.SUCCEEDED && job.attempt() == 1);
  }

  private interface Round {
    void play(Load load, int number) throws Exception;
  }

  private List<Job> underLoad(String title, int count, Round round) throws Exception {
    long start = System.nanoTime();
    try (Load load = new Load(count, GAP, this::job)) {
      load.through(fleet.nodes());
      for (int number = 0; number < 2 || !load.isDone(); number++) {
        round.play(load, number);
      }
    }
    assertThat(rig.ledger.acknowledgedCount()).isEqualTo(count);
    return check(title, start);
  }

  private List<Job> check(String title, long start) {
    fleet.awaitWhole();
    List<Job> jobs = rig.checkLedger(fleet.nodes()[0]);
    for (Victim node : fleet.nodes()) {
      assertThat(rig.checkLedger(node))
          .as("the list at " + node.name)
          .extracting(Job::id, Job::state)
          .containsExactlyInAnyOrderElementsOf(
              jobs.stream().map(job -> tuple(job.id(), job.state())).toList());
    }
    Rig.report(
        "%s, seed %d: %d jobs acknowledged; %s; %s; %d needed another attempt; %s"
            .formatted(
                title,
                SEED,
                rig.ledger.acknowledgedCount(),
                faults,
                jobs.stream()
                    .collect(
                        Collectors.groupingBy(Job::state, TreeMap::new, Collectors.counting())),
                jobs.stream().filter(job -> job.attempt() > 1).count(),
                rig.ledger.breaches(jobs)),
        start);
    return jobs;
  }

  private JobSpec.Builder job(int number) {
    SplittableRandom random = new SplittableRandom(SEED * 1_000_000 + number);
    JobSpec.Builder job =
        rig.ledger
            .job("job-" + number, "sleep 0." + random.nextInt(4))
            .retries(random.nextBoolean() ? 0 : 3)
            .weight(random.nextInt(1, 10));
    return random.nextBoolean()
        ? job
        : job.require("site", ChaosFleet.SITES.get(random.nextInt(ChaosFleet.SITES.size())));
  }

  /** Cuts off a site or one node, and during the cut kills and restarts a node on either side. */
  private void cutAndKill() throws Exception {
    ChaosFleet.Member first = anyMember();
    boolean alone = dice.nextInt(3) == 0;
    lan.cutOff(
        fleet.members.stream()
            .filter(member -> alone ? member.equals(first) : member.site().equals(first.site()))
            .map(ChaosFleet.Member::host)
            .toArray(Lan.Host[]::new));
    Victim victim = anyMember().node();
    letJobsRun(6_000);
    victim.kill();
    letJobsRun(2_000);
    victim.launch();
    letJobsRun(8_000);
    lan.heal();
    victim.awaitReady();
    letJobsRun(8_000);
    count("partitions and kills");
  }

  /** Two copies outlast one loss, so the fleet has healed before each. */
  private void loseDisk(Load load, boolean ofCoordinator) throws Exception {
    fleet.awaitWhole();
    letJobsRun(2_000);
    ChaosFleet.Member coordinator = fleet.coordinator(fleet.nodes()[2]);
    ChaosFleet.Member dead = ofCoordinator ? coordinator : anyMember();
    dead.node().destroy();
    load.abandon(dead.node(), rig.ledger::abandoned);
    faults.merge(
        "jobs with one copy on a lost disk", rig.ledger.diskLost(dead.node().name), Integer::sum);
    fleet.replace(dead);
    load.through(dead.node());
    count(dead.equals(coordinator) ? "coordinators' disks lost" : "other disks lost");
  }

  private ChaosFleet.Member anyMember() {
    return fleet.members.get(dice.nextInt(fleet.members.size()));
  }

  private void count(String fault) {
    faults.merge(fault, 1, Integer::sum);
  }

  /** Passes a random time, noting the final states on show so that a later change is caught. */
  private void letJobsRun(int atMostMillis) throws InterruptedException {
    long until = System.nanoTime() + dice.nextInt(atMostMillis) * 1_000_000L;
    do {
      for (Victim node : fleet.nodes()) {
        try {
          node.api.page("limit=100&home=" + node.name);
        } catch (IOException down) {
          // Its turn comes again.
        }
      }
      TimeUnit.NANOSECONDS.sleep(Math.min(until - System.nanoTime(), 1_000_000_000));
    } while (System.nanoTime() < until);
  }
}
