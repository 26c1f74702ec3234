package dev.edgewise.node.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.copies.Copies;
import java.time.Duration;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A coordinator in a site of three, whose duties travel with the real copies and takeovers. */
class CoordinatorTakeoverTest {
  private static final Duration LONG = Duration.ofMinutes(20);

  private SimFleet fleet;
  private SimNode hub;
  private SimNode spare;
  private SimNode edge;

  private void start(long seed) {
    fleet = new SimFleet(seed);
    fleet.cloud.lease = Duration.ofMinutes(1);
    fleet.cloud.standbys.add("spare");
    hub = start("hub", true);
    spare = start("spare", true);
    edge = start("edge", false);
    pass(5);
  }

  private SimNode start(String name, boolean holdsKey) {
    return fleet.start(
        name,
        settings -> {
          settings.slots = 0;
          settings.coordinator = "hub";
          settings.cloudTiers = holdsKey;
          settings.copies =
              new Copies.Settings(2, Duration.ofSeconds(5), Duration.ofSeconds(60), 64 << 20);
        });
  }

  @Test
  void coordinatorsOwnJobGoesOnOnItsMachine() {
    start(1);
    hub.submit(job("j", "machines", 100));
    pass(20);

    hub.crash();
    awaitTakeover();
    pass(120);

    assertThat(spare.job("j").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(fleet.starts("j")).hasSize(1);
    assertThat(spare.spent("machines")).isBetween(0.100, 0.135);
    assertThat(fleet.cloud.isEmpty()).isTrue();
  }

  @Test
  void standbyStepsInWhenTheCopyWasOnAnOrdinaryNode() {
    start(1);
    start("witness", false);
    edge.submit(job("j", "machines", 100));
    pass(10);
    spare.crash();
    pass(10);
    assertThat(hub.copies().standby()).isIn("edge", "witness");

    hub.crash();
    spare.start();
    awaitTakeover();
    pass(120);

    assertThat(edge.job("j").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(spare.spent("machines")).isGreaterThan(0.08);
    assertThat(fleet.cloud.isEmpty()).isTrue();
  }

  @Test
  void coordinatorThatReturnedIsNotReplacedForAnEarlierTakeover() {
    start(1);
    start("witness", false);
    spare.crash();
    pass(10);
    hub.crash();
    pass(30);
    hub.start();
    pass(10);
    spare.start();
    pass(2);
    assertThat(spare.peers.successorOf("hub")).isPresent();

    fleet.network.cut("hub", "spare");
    fleet.network.cut("spare", "hub");
    pass(60);

    assertThat(spare.settings.coordinator).isEqualTo("hub");
  }

  /** The coordinator is killed or cut off at any moment, and so may be its successor. */
  @ParameterizedTest
  @MethodSource("seeds")
  void nothingLeaksAndWhatWasUsedIsBilled(long seed) {
    start(seed);
    Random random = fleet.random;
    fleet.cloud.failureRate = 0.1;
    for (int n = random.nextInt(8); n >= 0; n--) {
      JobSpec.Builder job =
          job("j" + n, random.nextBoolean() ? "machines" : "tasks", 1 + random.nextInt(40));
      (random.nextBoolean() ? hub : edge)
          .submit(job.retries(random.nextInt(3)).build(), status -> {});
      fleet.time.runFor(Duration.ofMillis(random.nextInt(4_000)));
    }

    Runnable heal = fleet.isolate(hub);
    if (random.nextBoolean()) {
      hub.crash();
    }
    boolean successorRestarts = random.nextInt(3) == 0;
    if (successorRestarts) {
      fleet.time.runUntil(
          () -> String.valueOf(spare.copies().note()).startsWith("is taking"),
          Duration.ofSeconds(15));
      spare.crash();
      spare.start();
    }
    awaitTakeover();
    pass(random.nextInt(40));
    heal.run();
    if (!hub.isUp()) {
      hub.start();
    }
    fleet.cloud.tell(hub, "spare");
    pass(1);
    fleet.settle(LONG);

    // The clock's last reading may be 10 s old, and a restart forgets how long the silence was.
    double unmeasured =
        (successorRestarts ? 0.025 : 0.011) * Math.min(2, fleet.cloud.machinesStarted());
    assertThat(spare.spent("machines")).isGreaterThanOrEqualTo(fleet.cloud.used() - unmeasured);
  }

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("seeds", 15));
  }

  private void awaitTakeover() {
    assertThat(
            fleet.time.runUntil(
                () -> spare.settings.coordinator.equals("spare"), Duration.ofSeconds(30)))
        .isTrue();
  }

  private void pass(int seconds) {
    fleet.time.runFor(Duration.ofSeconds(seconds));
  }

  private static JobSpec.Builder job(String id, String tier, int seconds) {
    return SimDriver.job(id, Duration.ofSeconds(seconds), 0).require("tier", tier);
  }
}
