package dev.edgewise.node.core.worker;

import static dev.edgewise.node.core.simulation.SimDriver.job;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Jobs with several cores, GPUs or no pauses, in simulated time. */
class ResourcesTest {
  private final SimFleet fleet = new SimFleet(1);

  private static JobSpec.Builder known(String id, Duration work) {
    return job(id, work, 0).estimate(work);
  }

  private static Duration response(Job job) {
    return Duration.between(job.submittedAt(), job.finishedAt());
  }

  private SimNode start(String name, Policy policy, int slots, Integer... gpus) {
    return fleet.start(
        name,
        settings -> {
          settings.policy = policy;
          settings.slots = slots;
          settings.gpus = List.of(gpus);
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"ONDISC_PLUS", "ONDISC", "LEAST_LOADED"})
  void wideJobsHoldAllTheirSlots(Policy policy) {
    SimNode node = start("a", policy, 4);
    IntStream.range(0, 4).forEach(i -> node.submit(known("wide-" + i, ofSeconds(10)).cpus(2)));

    fleet.time.runFor(ofSeconds(1));
    assertThat(node.driver().residents()).isEqualTo(2);
    fleet.settle(ofMinutes(1));
    assertThat(response(node.job("wide-3"))).isCloseTo(ofSeconds(20), ofMillis(50));
  }

  @Test
  void gpuOfAJobOfUnknownSizeNeverLooksAboutToBeFree() {
    SimNode node = start("a", Policy.ONDISC_PLUS, 2, 0);
    node.submit(job("holder", ofMinutes(1), 0).gpus(1));

    for (long millis = 100; millis <= 20_000; millis += 100) {
      fleet.time.runFor(ofMillis(100));
      assertThat(node.core().report().load().gpuMicros().get(0)).isGreaterThan(millis * 1_000);
    }
  }

  @Test
  void pausedJobResumesOnAnySlot() {
    SimNode node = start("a", Policy.ONDISC_PLUS, 2);
    node.submit(known("short", ofSeconds(2)));
    node.submit(known("long", ofSeconds(30)));
    fleet.time.runFor(ofSeconds(1));
    node.submit(known("urgent", ofSeconds(20)).weight(100));
    fleet.settle(ofMinutes(2));

    assertThat(response(node.job("long"))).isCloseTo(ofSeconds(31), ofMillis(50));
    assertThat(node.job("long").slot()).isEqualTo(node.job("short").slot());
  }

  /** Better jobs of one core, or one GPU, never leave the node empty. */
  @ParameterizedTest
  @CsvSource({"true, false", "false, false", "true, true"})
  void wideJobIsNotStarvedByNarrowOnes(boolean preemptible, boolean gpus) {
    SimNode node = start("a", Policy.ONDISC_PLUS, 4, 0, 1, 2, 3);
    for (int i = 0; i < 200; i++) {
      node.submit(
          known("narrow-" + i, ofMillis(500))
              .weight(10)
              .preemptible(preemptible)
              .gpus(gpus ? 1 : null));
      fleet.time.runFor(ofMillis(200));
      if (i == 5) {
        node.submit(known("wide", ofSeconds(2)).cpus(gpus ? 1 : 4).gpus(gpus ? 4 : null));
      }
    }

    assertThat(response(node.job("wide"))).isLessThan(ofSeconds(8));
  }

  @Test
  void onlyAJobThatEndsInTimePassesAReservation() {
    SimNode node = start("a", Policy.ONDISC_PLUS, 4, 0, 1);
    node.submit(known("holder", ofSeconds(60)).gpus(1));
    fleet.time.runFor(ofSeconds(1));
    node.submit(known("both", ofSeconds(5)).gpus(2).weight(1000));
    node.submit(known("brief", ofSeconds(5)).gpus(1));
    node.submit(known("lengthy", ofMinutes(5)).gpus(1));
    fleet.time.runFor(ofSeconds(10));

    assertThat(node.job("brief").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(node.whereIs("lengthy")).contains("reserved for a larger job");
    assertThat(node.whereIs("both")).contains("for 2 GPUs", "hold 1 of 2");
    fleet.settle(ofMinutes(10));
    assertThat(response(node.job("both"))).isCloseTo(ofSeconds(64), ofMillis(50));
  }

  @ParameterizedTest
  @EnumSource(names = {"ONDISC_PLUS", "ONDISC"})
  void noJobIsPausedForItsGpuAndTheWeightiestGetsItNext(Policy policy) {
    SimNode node = start("a", policy, 2, 7);
    node.submit(known("holder", ofSeconds(10)).gpus(1));
    fleet.time.runFor(ofSeconds(1));
    node.submit(known("light", ofSeconds(1)).gpus(1));
    node.submit(known("urgent", ofSeconds(1)).gpus(1).weight(10_000));
    node.submit(known("no-gpu", ofSeconds(5)));
    fleet.settle(ofMinutes(1));

    assertThat(node.job("holder").preemptions()).isZero();
    assertThat(response(node.job("no-gpu"))).isCloseTo(ofSeconds(5), ofMillis(50));
    assertThat(response(node.job("urgent"))).isCloseTo(ofSeconds(10), ofMillis(50));
    assertThat(fleet.starts("urgent"))
        .singleElement()
        .extracting(SimDriver.Start::gpus)
        .isEqualTo(List.of(7));
  }

  @Test
  void gpuJobNeedsNoCoordinatorUnlessCellsGovern() {
    SimNode node =
        fleet.start(
            "a",
            settings -> {
              settings.coordinator = "absent";
              settings.gpus = List.of(0);
            });
    node.submit(known("free", ofSeconds(1)).gpus(1));
    fleet.settle(ofSeconds(2));
    node.settings.cellsGovern = true;
    node.submit(known("governed", ofSeconds(1)).gpus(1));
    fleet.time.runFor(ofSeconds(5));

    assertThat(node.job("free"))
        .extracting(Job::state, Job::node)
        .containsExactly(JobState.SUCCEEDED, "a");
    assertThat(node.job("governed").reason()).contains("cells govern", "needs the coordinator");
  }

  @Test
  void jobWithMoreGpusThanAnyNodeIsRefused() {
    SimNode node = start("a", Policy.ONDISC_PLUS, 2, 0);
    List<Integer> statuses = new ArrayList<>();
    node.submit(known("greedy", ofSeconds(1)).gpus(2).build(), statuses::add);
    fleet.time.runFor(ofSeconds(1));

    assertThat(statuses).containsExactly(400);
  }

  @Test
  void burstOfGpuJobsSpreadsOverTheGpus() {
    SimNode home = start("a", Policy.ONDISC_PLUS, 1);
    start("b", Policy.ONDISC_PLUS, 8, 0);
    start("c", Policy.ONDISC_PLUS, 8, 0);
    IntStream.range(0, 4).forEach(i -> home.submit(known("train-" + i, ofSeconds(10)).gpus(1)));

    fleet.settle(ofSeconds(21));
    assertThat(home.moves).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"ONDISC_PLUS", "ONDISC"})
  void jobThatMayNotBePausedIsHonouredAndPriced(Policy policy) {
    SimNode home = start("a", policy, 1);
    fleet.start(
        "slow",
        settings -> {
          settings.policy = policy;
          settings.speed = 0.25;
        });
    home.submit(known("pinned", ofSeconds(30)).preemptible(false));
    fleet.time.runFor(ofSeconds(1));
    home.submit(known("free", ofSeconds(1)).weight(100));
    home.submit(known("bound", ofSeconds(1)).weight(100).require("node", "a"));
    fleet.time.runFor(ofSeconds(5));

    assertThat(home.job("free"))
        .extracting(Job::state, Job::node)
        .containsExactly(JobState.SUCCEEDED, "slow");
    assertThat(home.whereIs("bound")).contains("may not be paused");
    fleet.settle(ofMinutes(1));
    assertThat(home.job("pinned").preemptions()).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"ONDISC_PLUS", "ONDISC"})
  void gangWaitsForTheGpusAndPinnedSlotsOfJobs(Policy policy) {
    SimNode node = start("a", policy, 2, 0, 1);
    node.submit(known("gpu", ofSeconds(20)).gpus(1));
    node.submit(known("pinned", ofSeconds(30)).preemptible(false));
    fleet.time.runFor(ofSeconds(1));
    node.submit(known("gang", ofSeconds(1)).workers(2).gpus(1));

    fleet.settle(ofMinutes(2));

    assertThat(response(node.job("gang"))).isBetween(ofSeconds(30), ofSeconds(32));
    assertThat(node.preemptions).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"ONDISC_PLUS", "ONDISC"})
  void gangThatWaitsForAPinnedSlotLeavesItsOthersInUse(Policy policy) {
    SimNode node = start("a", policy, 4);
    node.submit(known("pinned", ofSeconds(100)).preemptible(false));
    IntStream.range(0, 3).forEach(i -> node.submit(known("plain-" + i, ofSeconds(60))));
    fleet.time.runFor(ofSeconds(1));
    node.submit(known("gang", ofSeconds(1)).workers(4));
    fleet.time.runFor(ofSeconds(70));
    node.submit(known("late", ofSeconds(1)));
    fleet.settle(ofMinutes(3));

    assertThat(response(node.job("plain-2"))).isCloseTo(ofSeconds(60), ofSeconds(1));
    assertThat(response(node.job("late"))).isLessThan(ofSeconds(2));
    assertThat(response(node.job("gang"))).isBetween(ofSeconds(99), ofSeconds(102));
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "0, 700"})
  void pausedJobRunsInPlaceOfAnUrgentOneThatNeedsWhatItHolds(int gpus, long memory) {
    SimNode node = start("a", Policy.ONDISC_PLUS, 2, 0);
    UnaryOperator<JobSpec.Builder> holding =
        job -> (gpus == 0 ? job : job.gpus(gpus)).memory(new ByteSize(memory));
    node.submit(holding.apply(known("holder", ofSeconds(4))));
    fleet.time.runFor(ofSeconds(1));
    IntStream.range(0, 60).forEach(i -> node.submit(known("j" + i, ofSeconds(1)).weight(100)));
    fleet.time.runFor(ofSeconds(1));
    node.submit(holding.apply(known("urgent", ofSeconds(1)).weight(10_000)));
    fleet.settle(ofMinutes(2));

    assertThat(response(node.job("urgent"))).isCloseTo(ofSeconds(4), ofMillis(100));
  }

  @Test
  void longWaitForAGpuDoesNotLetAnotherWideJobStarve() {
    SimNode node = start("a", Policy.ONDISC_PLUS, 4, 0);
    node.submit(known("holder", ofSeconds(100)).gpus(1));
    fleet.time.runFor(ofSeconds(1));
    node.submit(known("next", ofSeconds(1)).gpus(1).cpus(2));
    IntStream.range(0, 120).forEach(i -> node.submit(known("j" + i, ofSeconds(1)).weight(1_000)));
    fleet.time.runFor(ofSeconds(3));
    node.submit(known("wide", ofSeconds(1)).cpus(2).preemptible(false));
    IntStream.range(0, 20).forEach(i -> node.submit(known("k" + i, ofMillis(500)).weight(1_000)));
    fleet.settle(ofMinutes(5));

    assertThat(response(node.job("wide"))).isLessThan(ofSeconds(3));
  }

  @Test
  void gangsWorkerTakesItsCpusAndAJobGoesOnBesideIt() {
    SimNode node = start("a", Policy.ONDISC_PLUS, 6, 0, 1);
    node.submit(known("job", ofMinutes(1)).cpus(2));
    fleet.time.runFor(ofSeconds(1));
    node.submit(known("gang", ofSeconds(20)).workers(2).gpus(1).cpus(2));
    fleet.time.runFor(ofSeconds(10));
    node.submit(known("late", ofMinutes(5)));
    fleet.time.runFor(ofSeconds(1));

    assertThat(Stream.of("job", "gang", "late").map(id -> node.job(id).state()))
        .containsExactly(JobState.RUNNING, JobState.RUNNING, JobState.QUEUED);
    assertThat(node.preemptions).isZero();
  }
}
