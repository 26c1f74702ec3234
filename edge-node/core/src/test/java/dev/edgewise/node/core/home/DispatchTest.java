package dev.edgewise.node.core.home;

import static dev.edgewise.node.core.simulation.SimDriver.job;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.port.QueueLimit;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a home does with its jobs among several nodes, in simulated time. */
class DispatchTest {
  private final SimFleet fleet = new SimFleet(1);

  private static JobSpec.Builder known(String id, Duration work) {
    return job(id, work, 0).estimate(work);
  }

  @Test
  void shortJobStaysHomeAndLongJobGoesToTheFasterNode() {
    fleet.network.delayMicros = 40_000;
    SimNode near = fleet.start("near");
    fleet.start("fast", settings -> settings.speed = 2);

    near.submit(known("short", ofMillis(100)));
    fleet.settle(ofMinutes(1));
    near.submit(known("long", ofSeconds(1)));
    fleet.settle(ofMinutes(1));

    assertThat(near.job("short").node()).isEqualTo("near");
    assertThat(near.job("long").node()).isEqualTo("fast");
  }

  @Test
  void burstIsSpreadBeforeAnySummaryCanShowIt() {
    SimNode home = fleet.start("a");
    fleet.start("b");
    fleet.start("c");

    IntStream.range(0, 30).forEach(i -> home.submit(known("j" + i, ofSeconds(1))));
    fleet.settle(ofMinutes(1));

    assertThat(
            IntStream.range(0, 30)
                .mapToObj(i -> home.job("j" + i).node())
                .collect(Collectors.groupingBy(node -> node, Collectors.counting())))
        .isEqualTo(Map.of("a", 10L, "b", 10L, "c", 10L));
  }

  @Test
  void workerDeclinesWhenHomesHerdOnIt() {
    List<SimNode> homes = List.of(fleet.start("a"), fleet.start("b"), fleet.start("c"));
    fleet.start("favourite", settings -> settings.speed = 1.2);

    homes.forEach(home -> home.submit(known("from-" + home.name, ofSeconds(5))));
    fleet.settle(ofMinutes(1));

    assertThat(homes.stream().map(home -> home.job("from-" + home.name)))
        .allMatch(job -> job.attempt() == 1)
        .extracting(Job::node)
        .doesNotHaveDuplicates()
        .contains("favourite");
  }

  @Test
  void jobWaitsForANodeWithItsLabelAndSaysSo() {
    SimNode home = fleet.start("a");
    home.submit(known("picky", ofSeconds(1)).require("gpu", "yes"));
    fleet.time.runFor(ofMinutes(1));
    assertThat(home.job("picky").reason()).contains("a lacks the label gpu=yes");

    fleet.start("b", settings -> settings.labels = Map.of("gpu", "yes"));
    fleet.settle(ofMinutes(1));

    assertThat(home.job("picky").node()).isEqualTo("b");
  }

  @Test
  void failedAttemptsAreRetriedAfterRisingDelays() {
    SimNode home = fleet.start("a");
    home.submit(job("flaky", ofMillis(1), 3).retries(3));
    home.submit(job("doomed", ofMillis(1), 3).retries(1));
    fleet.settle(ofMinutes(1));

    List<SimDriver.Start> starts = fleet.starts("flaky");
    assertThat(
            starts.stream().map(start -> (start.atMicros() - starts.get(0).atMicros()) / 1_000_000))
        .containsExactly(0L, 1L, 3L, 7L);
    assertThat(home.job("flaky").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(home.job("doomed").state()).isEqualTo(JobState.FAILED);
    assertThat(fleet.starts("doomed")).hasSize(2);
  }

  @Test
  void twinSubmissionsMakeOneJobAndAFullHomeRefuses() {
    SimNode home = fleet.start("a", settings -> settings.limit = new QueueLimit(1, Long.MAX_VALUE));
    Map<String, Integer> statuses = new HashMap<>();

    home.submit(known("twin", ofSeconds(1)).build(), status -> statuses.put("first", status));
    home.submit(known("twin", ofSeconds(1)).build(), status -> statuses.put("same", status));
    home.submit(known("twin", ofSeconds(2)).build(), status -> statuses.put("different", status));
    home.submit(known("other", ofSeconds(1)).build(), status -> statuses.put("too many", status));
    fleet.time.runFor(ofSeconds(2));

    assertThat(statuses)
        .isEqualTo(Map.of("first", 202, "same", 200, "different", 409, "too many", 429));
    assertThat(fleet.starts("twin")).hasSize(1);
  }

  @Test
  void silentWorkersRetryableJobMovesWhileTheOtherWaitsForIt() {
    SimNode home = fleet.start("home");
    SimNode worker =
        fleet.start(
            "worker",
            settings -> {
              settings.speed = 2;
              settings.slots = 2;
            });
    home.submit(known("retryable", ofSeconds(20)).retries(1));
    home.submit(known("once", ofSeconds(20)));
    fleet.time.runFor(ofSeconds(1));

    Runnable heal = fleet.isolate(worker);
    fleet.time.runFor(ofSeconds(40));
    heal.run();
    fleet.settle(ofMinutes(1));

    assertThat(fleet.starts("retryable"))
        .extracting(SimDriver.Start::node)
        .containsExactly("worker", "home");
    assertThat(home.job("retryable").result().asText()).isEqualTo("home#2");
    assertThat(fleet.starts("once")).hasSize(1);
    assertThat(home.job("once").result().asText()).isEqualTo("worker#1");
  }

  @Test
  void jobOnAWorkerThatNeverReturnsIsLost() {
    SimNode home = fleet.start("home");
    SimNode worker = fleet.start("worker");
    home.submit(known("once", ofSeconds(20)).require("node", "worker"));
    fleet.time.runFor(ofSeconds(1));

    worker.crash();
    fleet.time.runFor(ofMinutes(11));

    assertThat(home.job("once").state()).isEqualTo(JobState.LOST);
    assertThat(home.job("once").reason()).isEqualTo("worker was silent for 10m");
  }

  @Test
  void restartLosesOnlyTheAttemptThatWasRunning() {
    SimNode node = fleet.start("a");
    node.submit(known("running", ofSeconds(5)));
    node.submit(known("queued", ofSeconds(6)));
    fleet.time.runFor(ofSeconds(1));

    node.crash();
    node.start();
    fleet.settle(ofMinutes(1));

    assertThat(node.job("running").state()).isEqualTo(JobState.LOST);
    assertThat(node.job("queued").state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void replacementBoxWhoseClockIsBehindIsNotTakenForOldNews() {
    SimNode home = fleet.start("home");
    SimNode box = fleet.start("box");

    box.crash();
    box.replaceDisk();
    box.settings.clockSkewMicros = -TimeUnit.DAYS.toMicros(365);
    box.start();
    fleet.time.runFor(ofSeconds(10));
    home.submit(known("there", ofSeconds(1)).require("node", "box"));
    fleet.settle(ofMinutes(1));

    assertThat(home.job("there").state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void linkThatWorksOneWayIsDownAtBothEnds() {
    SimNode a = fleet.start("a");
    SimNode b = fleet.start("b");
    assertThat(a.peers().all()).singleElement().matches(Peer::isUp);

    Runnable heal = fleet.network.cut("a", "b");
    fleet.time.runFor(ofSeconds(6));
    boolean cameUp =
        fleet.time.runUntil(
            () -> Stream.of(a, b).flatMap(node -> node.peers().all().stream()).anyMatch(Peer::isUp),
            ofSeconds(30));
    heal.run();
    fleet.time.runFor(ofSeconds(2));

    assertThat(cameUp).isFalse();
    assertThat(b.peers().all()).singleElement().matches(Peer::isUp);
  }
}
