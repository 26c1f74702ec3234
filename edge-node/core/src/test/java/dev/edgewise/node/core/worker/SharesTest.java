package dev.edgewise.node.core.worker;

import static dev.edgewise.node.core.simulation.SimDriver.job;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.port.QueueLimit;
import dev.edgewise.node.core.port.TenantLimits;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimJobFiles;
import dev.edgewise.node.core.simulation.SimNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tenants on one node, in simulated time. */
class SharesTest {
  private final SimFleet fleet = new SimFleet(1);

  SharesTest() {
    fleet.checksPromises = false; // Checking hundreds of jobs after each event would take a minute.
  }

  private SimNode start(int slots, double shareOfQuiet) {
    return fleet.start(
        "a",
        settings -> {
          settings.slots = slots;
          settings.fairness = new Fairness(0.05, 100_000);
          settings.tenants =
              new TenantLimits(
                  Map.of("quiet", new TenantLimits.Tenant(shareOfQuiet, QueueLimit.NONE)),
                  TenantLimits.EQUAL.others());
        });
  }

  private SimNode startWithOneGpu() {
    return fleet.start(
        "a",
        settings -> {
          settings.slots = 4;
          settings.gpus = List.of(0);
        });
  }

  private static void flood(SimNode node, int jobs, UnaryOperator<JobSpec.Builder> shape) {
    IntStream.range(0, jobs)
        .forEach(
            i ->
                node.submit(
                    "flood", shape.apply(job("flood-" + i, ofSeconds(1), 0).weight(10_000))));
  }

  @Test
  void weightsDoNotHoldUpAnotherTenant() {
    SimNode node = start(1, 1);
    flood(node, 20, same -> same);
    fleet.time.runFor(ofMillis(300));
    node.submit("quiet", job("small", ofMillis(500), 0));
    fleet.settle(ofMinutes(1));

    Job small = node.job("small");
    assertThat(Duration.between(small.submittedAt(), small.finishedAt()))
        .isLessThan(ofMillis(1_100));
  }

  @ParameterizedTest
  @CsvSource({
    "1, 1, 1, true",
    "1, 3, 1, true",
    "1, 0.1, 1, true",
    "3, 1, 1, true",
    "4, 3, 1, true",
    "4, 1, 4, true",
    "4, 3, 4, true",
    "4, 1, 1, false",
    "1, 1, 1, false"
  })
  void tenantBesideAFloodGetsItsShare(int slots, double share, int floodCpus, boolean preemptible) {
    SimNode node = start(slots, share);
    flood(node, 500, job -> job.cpus(floodCpus).preemptible(preemptible));
    fleet.time.runFor(ofSeconds(10));
    IntStream.range(0, slots)
        .forEach(i -> node.submit("quiet", job("long-" + i, ofMinutes(60), 0)));
    fleet.time.runFor(ofSeconds(100));

    double seconds =
        IntStream.range(0, slots)
                .filter(i -> !fleet.starts("long-" + i).isEmpty())
                .mapToLong(i -> node.driver().worked("long-" + i).toMillis())
                .sum()
            / 1_000.0;
    assertThat(seconds / (100 * slots * share / (1 + share))).isBetween(0.95, 1.12);
  }

  @Test
  void longJobsThatCannotBePausedArePaidBack() {
    SimNode node = start(1, 1);
    IntStream.range(0, 9)
        .forEach(i -> node.submit("flood", job("flood-" + i, ofMinutes(1), 0).preemptible(false)));
    node.submit("quiet", job("long", ofMinutes(60), 0));
    fleet.time.runFor(ofMinutes(6));

    assertThat(node.driver().worked("long")).isBetween(ofSeconds(175), ofSeconds(185));
  }

  @ParameterizedTest
  @CsvSource({"1, true", "0, false"})
  void slotsThatNobodyElseCouldUseAreNoDebt(long memory, boolean preemptible) {
    SimNode node = startWithOneGpu();
    IntStream.range(0, 2)
        .forEach(i -> node.submit("lab", job("gpu-" + i, ofMinutes(60), 0).gpus(1)));
    for (int i = 0; i < 3; i++) {
      JobSpec.Builder job = job("spare-" + i, ofMinutes(10), 0).preemptible(preemptible);
      node.submit("quiet", memory == 0 ? job : job.memory(new ByteSize(memory)));
    }
    fleet.time.runFor(ofMinutes(11));
    IntStream.range(0, 4).forEach(i -> node.submit("lab", job("cpu-" + i, ofMinutes(60), 0)));
    node.submit("quiet", job("long", ofMinutes(60), 0));
    fleet.time.runFor(ofSeconds(60));

    assertThat(fleet.starts("long")).isNotEmpty();
    assertThat(node.driver().worked("long")).isGreaterThan(ofSeconds(55));
  }

  @Test
  void pausedJobsOfOneTenantLeavePlacesForOthers() {
    SimNode node = start(1, 1);
    for (int i = 1; i <= 40; i++) {
      node.submit(
          "flood",
          job("flood-" + i, ofMinutes(60), 0)
              .estimate(ofSeconds((long) (10 * Math.pow(1.35, 40 - i)))));
      fleet.time.runFor(ofMillis(100));
    }
    assertThat(node.driver().residents()).isEqualTo(29);
    node.submit("quiet", job("small", ofMillis(100), 0));
    fleet.time.runFor(ofSeconds(2));

    assertThat(node.job("small").finishedAt()).isNotNull();
  }

  @Test
  void idleSharesAreLentAndNotSavedUp() {
    SimNode node = start(2, 1);
    node.submit("quiet", job("modest", ofMinutes(60), 0));
    flood(node, 600, same -> same);
    fleet.time.runFor(ofSeconds(100));
    node.cancel("modest");
    fleet.time.runFor(ofSeconds(100));
    long doneAlone = succeeded(node);
    IntStream.range(0, 4).forEach(i -> node.submit("quiet", job("long-" + i, ofMinutes(60), 0)));
    fleet.time.runFor(ofSeconds(20));

    assertThat(doneAlone).isBetween(295L, 300L);
    assertThat(succeeded(node) - doneAlone).isBetween(18L, 22L);
  }

  @Test
  void tenantsShareGpusToo() {
    SimNode node = startWithOneGpu();
    flood(node, 100, job -> job.gpus(1));
    fleet.time.runFor(ofSeconds(5));
    IntStream.range(0, 10)
        .forEach(i -> node.submit("quiet", job("own-" + i, ofSeconds(1), 0).gpus(1)));
    fleet.time.runFor(ofSeconds(22));

    assertThat(node.job("own-9").state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void floodWithInputsDoesNotHoldUpAnotherTenantsInputs() {
    SimNode node = start(1, 1);
    flood(node, 200, job -> job.input(SimJobFiles.INPUT));
    fleet.time.runFor(ofSeconds(1));
    node.submit("quiet", job("small", ofMillis(300), 0).input(SimJobFiles.INPUT));
    fleet.time.runFor(ofSeconds(1));

    assertThat(node.job("small").state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void explainNamesTheShare() {
    SimNode node = start(2, 1);
    node.submit("quiet", job("modest", ofMinutes(60), 0));
    flood(node, 3, same -> same);
    fleet.time.runFor(ofMillis(200));

    assertThat(node.whereIs("flood-2"))
        .contains("within its tenant's share of 1", "other tenants use 1 of 2 slots");
  }

  @Test
  void homesTogetherCannotFillAWorkerWithOneTenant() {
    SimNode worker =
        fleet.start("w", settings -> settings.limit = new QueueLimit(20, Long.MAX_VALUE));
    SimNode home = fleet.start("h");
    flood(home, 60, job -> job.require("node", "w"));
    fleet.time.runFor(ofSeconds(3));
    home.submit("quiet", job("small", ofMillis(100), 0).require("node", "w"));
    fleet.time.runFor(ofMillis(900));

    assertThat(home.job("small").state()).isEqualTo(JobState.SUCCEEDED);
    fleet.settle(ofMinutes(3));
    assertThat(worker.holdsNothing()).isTrue();
  }

  private static long succeeded(SimNode node) {
    return IntStream.range(0, 600)
        .filter(i -> node.job("flood-" + i).state() == JobState.SUCCEEDED)
        .count();
  }
}
