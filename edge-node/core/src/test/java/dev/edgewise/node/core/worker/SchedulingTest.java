package dev.edgewise.node.core.worker;

import static dev.edgewise.node.core.simulation.SimDriver.job;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What one node does with its slots and memory, in simulated time. */
class SchedulingTest {
  private final SimFleet fleet = new SimFleet(1);

  private static JobSpec.Builder known(String id, Duration work) {
    return job(id, work, 0).estimate(work);
  }

  private static Duration response(Job job) {
    return Duration.between(job.submittedAt(), job.finishedAt());
  }

  @Test
  void theTimelineOfAJobThatIsOftenPausedReachesBackToItsStart() {
    SimNode node = fleet.start("a");
    node.submit(known("long", ofSeconds(100)));
    for (int pause = 0; pause < 50; pause++) {
      fleet.time.runFor(ofSeconds(1));
      node.submit(known("short-" + pause, ofMillis(200)));
    }
    fleet.settle(ofMinutes(5));

    AttemptTimeline track = node.core.recentAttempts(null, ofMinutes(10), 100).tracks().get(0);
    assertThat(track.pauses()).isEqualTo(50);
    assertThat(track.ranMs()).isBetween(99_990L, 100_010L);
    assertThat(track.turns().get(0).merged()).isTrue();
    assertThat(track.turns().get(0).fromMsAgo()).isGreaterThanOrEqualTo(110_000);
  }

  @Test
  void denserJobPausesTheRunningOneWhichLosesNoWork() {
    SimNode node = fleet.start("a");
    node.submit(known("long", ofSeconds(10)));
    fleet.time.runFor(ofSeconds(1));
    node.submit(known("short", ofSeconds(2)));
    fleet.time.runFor(ofSeconds(1));

    assertThat(node.job("long").state()).isEqualTo(JobState.PAUSED);
    assertThat(node.whereIs("long")).contains("paused", "behind 1 job");
    fleet.settle(ofMinutes(1));
    assertThat(response(node.job("short"))).isCloseTo(ofSeconds(2), ofMillis(10));
    assertThat(node.job("long").runTime()).isCloseTo(ofSeconds(10), ofMillis(1));
    assertThat(node.job("long").preemptions()).isOne();
  }

  @Test
  void firstComeBaselineNeverPauses() {
    SimNode node = fleet.start("a", settings -> settings.policy = Policy.LEAST_LOADED);
    node.submit(known("long", ofSeconds(10)));
    fleet.time.runFor(ofSeconds(1));
    node.submit(known("short", ofSeconds(2)));
    fleet.settle(ofMinutes(1));

    assertThat(node.preemptions).isZero();
    assertThat(response(node.job("short"))).isCloseTo(ofSeconds(11), ofMillis(10));
  }

  @Test
  void timeoutCountsOnlyTimeSpentRunning() {
    SimNode node = fleet.start("a");
    node.submit(known("patient", ofSeconds(2)).timeout(ofSeconds(3)));
    node.submit(known("endless", ofSeconds(60)).timeout(ofSeconds(3)));
    fleet.time.runFor(ofSeconds(1));
    node.submit(known("urgent", ofSeconds(10)).weight(100));
    fleet.settle(ofMinutes(1));

    assertThat(node.job("patient").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(node.job("endless").state()).isEqualTo(JobState.TIMED_OUT);
    assertThat(node.job("endless").runTime()).isCloseTo(ofSeconds(3), ofMillis(1));
  }

  @Test
  void jobThatOverrunsItsEstimateCannotHogTheSlot() {
    SimNode node = fleet.start("a");
    node.submit(job("liar", ofSeconds(100), 0).estimate(ofMillis(10)));
    node.submit(known("honest", ofSeconds(1)));
    fleet.settle(ofMinutes(5));

    assertThat(response(node.job("honest"))).isLessThan(ofSeconds(4));
  }

  @Test
  void nearMissKeepsItsPlace() {
    SimNode node = fleet.start("a");
    node.submit(job("nearly", ofMillis(1_050), 0).estimate(ofSeconds(1)));
    node.submit(known("next", ofMillis(1_001)));
    fleet.settle(ofMinutes(1));

    assertThat(node.preemptions).isZero();
  }

  @Test
  void batchWithNoEstimateIsNotAllStartedAtOnce() {
    SimNode node = fleet.start("a");
    IntStream.range(0, 50).forEach(i -> node.submit(job("j" + i, ofSeconds(20), 0)));
    AtomicInteger mostResident = new AtomicInteger();

    fleet.time.runUntil(
        () -> mostResident.accumulateAndGet(node.driver().residents(), Math::max) < 0,
        ofMinutes(20));

    assertThat(node.job("j49").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(mostResident.get()).isLessThanOrEqualTo(4);
  }

  @Test
  void learnedRunTimesOrderJobsThatHaveNoEstimate() {
    SimNode node = fleet.start("a");
    node.submit(job("slow-1", ofSeconds(8), 0).kind("slow"));
    node.submit(job("quick-1", ofMillis(50), 0).kind("quick"));
    fleet.settle(ofMinutes(1));

    node.submit(job("slow-2", ofSeconds(8), 0).kind("slow"));
    fleet.time.runFor(ofMillis(500));
    node.submit(job("quick-2", ofMillis(50), 0).kind("quick"));
    fleet.time.runFor(ofMillis(100));

    assertThat(node.job("quick-2").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(node.whereIs("slow-2")).contains("about 7.4");
  }

  @Test
  void pausedJobStillHoldsItsMemory() {
    SimNode node = fleet.start("a");
    node.submit(known("holder", ofSeconds(10)).memory(new ByteSize(700)));
    fleet.time.runFor(ofSeconds(1));
    node.submit(known("light", ofSeconds(2)));
    fleet.time.runFor(ofMillis(100));
    node.submit(known("heavy", ofSeconds(1)).memory(new ByteSize(700)));
    fleet.time.runFor(ofMillis(100));

    assertThat(node.job("holder").state()).isEqualTo(JobState.PAUSED);
    assertThat(node.job("light").state()).isEqualTo(JobState.RUNNING);
    assertThat(node.whereIs("heavy")).contains("for 700B of memory", "hold 700B of 1KB");
    fleet.settle(ofMinutes(1));
    assertThat(node.job("heavy").startedAt())
        .isAfterOrEqualTo(node.job("holder").finishedAt().minusMillis(5));
  }

  @Test
  void largeJobIsNotStarvedOfMemoryBySmallOnes() {
    SimNode node = fleet.start("a", settings -> settings.slots = 2);
    for (int i = 0; i < 400; i++) {
      node.submit(known("small-" + i, ofMillis(900)).memory(new ByteSize(400)));
      fleet.time.runFor(ofMillis(500));
      if (i == 2) {
        node.submit(known("large", ofSeconds(1)).memory(new ByteSize(1000)));
      }
    }

    assertThat(response(node.job("large"))).isLessThan(ofSeconds(40));
  }

  /** A steady stream of dense jobs that alone would keep the slot busy. */
  @ParameterizedTest
  @CsvSource({"0, false", "0.05, true"})
  void fairnessShareKeepsALongJobFromStarving(double share, boolean finishes) {
    SimNode node = fleet.start("a", settings -> settings.fairness = new Fairness(share, 100_000));
    node.submit(known("first", ofMillis(300)).weight(10));
    node.submit(known("long", ofSeconds(3)));
    for (int i = 0; i < 700; i++) {
      node.submit(known("short-" + i, ofMillis(100)).weight(10));
      fleet.time.runFor(ofMillis(100));
    }

    Job starved = node.job("long");
    assertThat(starved.state().isFinal()).isEqualTo(finishes);
    if (finishes) {
      // The stated bounds: the older job's 300 ms, and then a turn or its own 3 s, over the share.
      assertThat(Duration.between(starved.submittedAt(), starved.startedAt()))
          .isLessThan(ofMillis(400).multipliedBy(20));
      assertThat(response(starved)).isLessThan(ofMillis(3_400).multipliedBy(20));
    }
  }

  @Test
  void preemptionsStopRisingOnceArrivalsStop() {
    SimNode node = fleet.start("a", settings -> settings.fairness = new Fairness(0.05, 100_000));
    IntStream.range(0, 30).forEach(i -> node.submit(known("j" + i, ofMillis(2_000 + i))));
    fleet.settle(ofMinutes(5));

    assertThat(node.preemptions).isZero();
  }

  @Test
  void everyPausedJobGetsTurnsAndTheOldestKeepsItsShare() {
    SimNode node = fleet.start("a", settings -> settings.fairness = new Fairness(0.05, 100_000));
    for (int weight : List.of(1, 2, 4, 100)) {
      node.submit(known("weight-" + weight, ofMinutes(60)).weight(weight));
      fleet.time.runFor(ofMillis(10));
    }

    fleet.time.runFor(ofSeconds(201));

    assertThat(node.driver().worked("weight-1")).isBetween(ofSeconds(10), ofSeconds(11));
    assertThat(node.driver().worked("weight-2")).isBetween(ofSeconds(4), ofSeconds(5));
    assertThat(node.driver().worked("weight-4")).isBetween(ofSeconds(4), ofSeconds(5));
  }

  @Test
  void jobsThatAGangPausedTakeTurnsBesideIt() {
    SimNode node = fleet.start("a", settings -> settings.fairness = new Fairness(0.05, 100_000));
    node.submit(known("first", ofMinutes(60)));
    fleet.time.runFor(ofMillis(10));
    node.submit(known("second", ofMinutes(60)).weight(5));
    node.submit(known("gang", ofMinutes(60)).workers(1));
    fleet.time.runUntil(
        () -> node.job("gang") != null && node.job("gang").state() == JobState.RUNNING,
        ofMinutes(1));
    Duration first = node.driver().worked("first");
    Duration second = node.driver().worked("second");

    fleet.time.runFor(ofSeconds(201));

    assertThat(node.driver().worked("first").minus(first)).isEqualTo(ofSeconds(5));
    assertThat(node.driver().worked("second").minus(second)).isEqualTo(ofSeconds(5));
    assertThat(node.job("gang").preemptions()).isZero();
  }

  @Test
  void storingOutputsUsesNeitherTheTimeoutNorTheSlot() {
    SimNode node = fleet.start("a", settings -> settings.storeOutputsMicros = 60_000_000);
    node.submit(known("quick", ofMillis(10)).timeout(ofSeconds(3)).retries(1).output("out"));
    node.submit(known("next", ofSeconds(1)));
    fleet.time.runFor(ofSeconds(5));

    assertThat(node.whereIs("quick")).contains("storing its outputs");
    assertThat(node.job("next").state()).isEqualTo(JobState.SUCCEEDED);
    fleet.settle(ofMinutes(5));
    assertThat(node.job("quick"))
        .extracting(Job::state, Job::attempt, Job::runTime)
        .containsExactly(JobState.SUCCEEDED, 1, ofMillis(10));
  }

  @Test
  void jobThatExitsAsItIsPausedStillStoresItsOutputs() {
    SimNode node = fleet.start("a", settings -> settings.storeOutputsMicros = 1_000_000);
    node.submit(job("ending", ofSeconds(1), 0).estimate(ofMinutes(1)).output("out"));
    fleet.time.runFor(ofMillis(998));
    node.submit(known("urgent", ofSeconds(1)).weight(100));

    fleet.settle(ofMinutes(1));

    assertThat(node.job("ending").state()).isEqualTo(JobState.SUCCEEDED);
  }
}
