package dev.edgewise.node.core.home;

import static dev.edgewise.node.core.simulation.SimDriver.job;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimJobFiles;
import dev.edgewise.node.core.simulation.SimNode;
import java.util.Collections;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Waiting work goes to where there is room. */
class MovesTest {
  private final SimFleet fleet = new SimFleet(1);

  private long startedOn(String node, int jobs) {
    return IntStream.range(0, jobs)
        .filter(i -> fleet.starts("j" + i).stream().anyMatch(start -> start.node().equals(node)))
        .count();
  }

  @ParameterizedTest
  @CsvSource({
    "44, 2000, false, 200",
    "44, 2000, true, 200",
    "600, 50, false, 200",
    "44, 2000, false, 40000",
    "600, 100, false, 40000"
  })
  void nodeThatJoinsTakesItsPart(int jobs, long millis, boolean inputs, long delayMicros) {
    fleet.network.delayMicros = delayMicros;
    SimNode home = fleet.start("a", settings -> settings.slots = 2);
    for (int i = 0; i < jobs; i++) {
      JobSpec.Builder job = job("j" + i, ofMillis(millis), 0);
      home.submit(inputs ? job.input(SimJobFiles.INPUT) : job);
    }
    fleet.time.runFor(ofMillis(500));
    long waiting = jobs - startedOn("a", jobs);
    fleet.start(
        "b",
        settings -> {
          settings.slots = 2;
          settings.site = delayMicros > 1_000 ? "far" : "site";
        });
    fleet.introduce();
    waiting = delayMicros > 1_000 ? jobs - startedOn("a", jobs) : waiting;
    fleet.settle(ofMinutes(2));

    assertThat((double) startedOn("b", jobs)).isGreaterThanOrEqualTo(0.9 * waiting / 2);
    assertThat((long) home.moves).as("each moved once").isEqualTo(startedOn("b", jobs));
  }

  @Test
  void plainOnDiscMovesNothing() {
    SimNode home = fleet.start("a", settings -> settings.policy = Policy.ONDISC);
    IntStream.range(0, 10).forEach(i -> home.submit(job("j" + i, ofSeconds(2), 0)));
    fleet.start("b", settings -> settings.policy = Policy.ONDISC);
    fleet.settle(ofMinutes(1));

    assertThat(startedOn("b", 10)).isZero();
  }

  @Test
  void jobBehindOthersThatCannotMoveStillDoes() {
    SimNode home = fleet.start("a");
    IntStream.range(0, 200)
        .forEach(i -> home.submit(job("j" + i, ofSeconds(5), 0).weight(10).require("node", "a")));
    home.submit(job("free", ofSeconds(1), 0));
    fleet.start("b");
    fleet.time.runFor(ofSeconds(1));

    assertThat(home.job("free"))
        .extracting(Job::state, Job::node, Job::attempt)
        .containsExactly(JobState.SUCCEEDED, "b", 1);
  }

  @Test
  void jobStaysWhereMovingItsInputsCostsMoreThanTheWait() {
    SimNode home = fleet.start("a");
    home.submit(job("first", ofSeconds(6), 0).estimate(ofSeconds(6)).weight(100));
    home.submit(job("heavy", ofSeconds(1), 0).estimate(ofSeconds(1)).input(SimJobFiles.INPUT));
    fleet.time.runFor(ofSeconds(1));
    home.settings.transferMicros = 30_000_000;
    fleet.start("b", settings -> settings.transferMicros = 30_000_000);
    fleet.settle(ofMinutes(1));

    assertThat(home.job("heavy").node()).isEqualTo("a");
    assertThat(home.moves).isZero();
  }

  @Test
  void jobThatMustStayInItsSiteDoes() {
    SimNode home = fleet.start("a");
    IntStream.range(0, 6)
        .forEach(
            i ->
                home.submit(
                    job("j" + i, ofSeconds(5), 0).stay(i % 2 == 0 ? JobSpec.Stay.SITE : null)));
    fleet.start("b", settings -> settings.site = "far");
    fleet.introduce();
    fleet.settle(ofMinutes(1));

    assertThat(Stream.of("j0", "j2", "j4").map(id -> home.job(id).node())).containsOnly("a");
    assertThat(startedOn("b", 6)).isEqualTo(3);
  }

  @Test
  void waitingWorkMovesToCloudMachines() {
    SimNode home = fleet.start("a", settings -> settings.coordinator = "hub");
    IntStream.range(0, 12)
        .forEach(i -> home.submit(job("j" + i, ofMinutes(1), 0).estimate(ofMinutes(1))));
    fleet.start(
        "hub",
        settings -> {
          settings.coordinator = "hub";
          settings.cloudTiers = true;
          settings.slots = 0;
        });
    fleet.settle(ofMinutes(15));

    assertThat(IntStream.range(0, 12).filter(i -> home.job("j" + i).tier() != null).count())
        .isGreaterThanOrEqualTo(6);
    assertThat(IntStream.range(0, 12).map(i -> fleet.starts("j" + i).size())).containsOnly(1);
  }

  @Test
  void unevenBatchEndsAboutWhenOneQueueWouldEndIt() {
    SimNode home = fleet.start("a", settings -> settings.slots = 2);
    fleet.start("b", settings -> settings.slots = 2);
    Random random = new Random(3);
    PriorityQueue<Long> freeAt = new PriorityQueue<>(List.of(0L, 0L, 0L, 0L));
    for (int i = 0; i < 40; i++) {
      long millis = 200L + random.nextInt(2_400);
      freeAt.add(freeAt.remove() + millis);
      home.submit(job("j" + i, ofMillis(millis), 0));
    }

    fleet.settle(ofMillis(Collections.max(freeAt) * 11 / 10));
    assertThat(home.moves).isPositive();
  }

  @Test
  void whatOneNodeLearnsOfSizesItsPeerUsesAlsoAfterARestart() {
    SimNode a = fleet.start("a");
    SimNode b = fleet.start("b");
    for (int i = 0; i < 4; i++) {
      a.submit(job("quick-" + i, ofMillis(50), 0).kind("quick").require("node", "a"));
      a.submit(job("slow-" + i, ofSeconds(20), 0).kind("slow").require("node", "a"));
      fleet.settle(ofMinutes(1));
    }
    fleet.time.runFor(ofSeconds(6));
    b.crash();
    b.start();
    fleet.time.runFor(ofSeconds(3));
    b.submit(job("slow", ofSeconds(20), 0).kind("slow").require("node", "b"));
    b.submit(job("quick", ofMillis(50), 0).kind("quick").require("node", "b"));
    fleet.time.runFor(ofMillis(80));

    assertThat(b.job("quick").state()).isEqualTo(JobState.SUCCEEDED);
  }
}
