package dev.edgewise.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three sites of two nodes under random kills and partitions. {@code benchmarks/chaos} runs it. The
 * seed fixes the jobs and the faults, but not their timing against each other.
 */
@Timeout(1800)
class ChaosRun {
  private static final long SEED = Long.getLong("edgewise.seed", 1);
  private static final int JOBS = Scale.of(1_500, 10_000);
  private static final List<String> SITES = List.of("cloud", "north", "south");

  private final List<Lan.Host> hosts = new ArrayList<>();
  private final List<Victim> nodes = new ArrayList<>();
  private final Random dice = new Random(SEED);

  @Test
  void promisesHoldThroughKillsAndPartitions(@TempDir Path scratch) throws Exception {
    try (Lan lan = new Lan();
        Rig rig = new Rig(scratch)) {
      System.out.println("measured: chaos with the seed " + SEED);
      startFleet(lan, rig);
      long start = System.nanoTime();
      int rounds = 0;
      try (Load load = new Load(JOBS, Duration.ofMillis(80), number -> job(rig.ledger, number))) {
        load.through(nodes.toArray(Victim[]::new));
        for (; !load.isDone(); rounds++) {
          cutAndKill(lan);
        }
      }
      Rig.awaitAllSeeAll(nodes.toArray(Victim[]::new));

      List<Job> jobs = rig.checkLedger(nodes.get(0));
      for (Victim node : nodes) {
        assertThat(rig.checkLedger(node)).as("the list at " + node.name).isEqualTo(jobs);
      }
      assertThat(jobs).hasSize(JOBS);
      assertThat(jobs)
          .as("the faults struck some job")
          .anyMatch(job -> job.state() == JobState.LOST || job.attempt() > 1);
      Rig.report(
          "%d jobs, %d kills, %d partitions; %s; %d ran away from home, %d needed another attempt; %s"
              .formatted(
                  jobs.size(),
                  rounds,
                  rounds,
                  jobs.stream()
                      .collect(
                          Collectors.groupingBy(Job::state, TreeMap::new, Collectors.counting())),
                  jobs.stream().filter(job -> !job.home().equals(job.node())).count(),
                  jobs.stream().filter(job -> job.attempt() > 1).count(),
                  rig.ledger.breaches(jobs)),
          start);
    }
  }

  private void startFleet(Lan lan, Rig rig) throws Exception {
    for (String site : SITES) {
      for (int number = 1; number <= 2; number++) {
        Lan.Host host = lan.newHost();
        boolean founder = nodes.isEmpty();
        Victim node =
            rig.on(
                host,
                founder ? "coordinator" : "node",
                site + "-" + number,
                "site: " + site,
                "slots: 8",
                "timeouts: {moveAfter: 2s, giveUpAfter: 6s}",
                // South stands for a site behind NAT.
                site.equals("south")
                    ? "outboundOnly: true"
                    : "linkBind: " + host.address() + "\nlinkPort: 7710");
        if (founder) {
          node.start();
        } else {
          node.launch(
              "--invitation="
                  + nodes
                      .get(0)
                      .api
                      .post("/v1/fleet/invitations", Map.of("site", site))
                      .get("invitation")
                      .asText());
        }
        hosts.add(host);
        nodes.add(node);
      }
    }
    for (Victim node : nodes) {
      node.awaitReady();
    }
    Rig.awaitAllSeeAll(nodes.toArray(Victim[]::new));
  }

  private static JobSpec.Builder job(Ledger ledger, int number) {
    SplittableRandom random = new SplittableRandom(SEED * JOBS + number);
    JobSpec.Builder job =
        ledger
            .job("job-" + number, "sleep 0." + random.nextInt(4))
            .retries(random.nextBoolean() ? 0 : 3)
            .weight(random.nextInt(1, 10));
    return random.nextBoolean()
        ? job
        : job.require("site", SITES.get(random.nextInt(SITES.size())));
  }

  /** Cuts off a site or one node, and during the cut kills and restarts a node on either side. */
  private void cutAndKill(Lan lan) throws Exception {
    int first = dice.nextInt(hosts.size());
    int neighbour = first ^ 1;
    lan.cutOff(hosts.get(first), hosts.get(dice.nextInt(3) == 0 ? first : neighbour));
    Victim victim = nodes.get(dice.nextInt(nodes.size()));
    letJobsRun(6_000);
    victim.kill();
    letJobsRun(2_000);
    victim.launch();
    letJobsRun(8_000);
    lan.heal();
    victim.awaitReady();
    letJobsRun(8_000);
  }

  /** Passes a random time, noting the final states on show so that a later change is caught. */
  private void letJobsRun(int atMostMillis) throws InterruptedException {
    long until = System.nanoTime() + dice.nextInt(atMostMillis) * 1_000_000L;
    do {
      for (Victim node : nodes) {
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
