package dev.edgewise.node.core.home;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Batch;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import dev.edgewise.node.model.job.Queries;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What nodes learn, and how their quotes use it, in simulated time. */
class ForecastTest {
  private final SimFleet fleet = new SimFleet(1);
  private int jobs;

  /**
   * Under {@code ondisc-plus}, a kind whose run times scatter is quoted from its distribution
   * instead.
   */
  private SimNode startOnDisc(String name, double caution) {
    return fleet.start(
        name,
        settings -> {
          settings.policy = Policy.ONDISC;
          settings.caution = caution;
        });
  }

  private JobSpec.Builder job(long millis) {
    return SimDriver.job("j" + jobs++, Duration.ofMillis(millis), 0);
  }

  private Job run(SimNode home, JobSpec.Builder job) {
    home.submit(job);
    fleet.settle(Duration.ofMinutes(1));
    return home.job(job.build().id());
  }

  /** Submits the job, with a timeout that keeps it from teaching anything. */
  private long quotedMicros(SimNode node, JobSpec.Builder job) {
    String id = job.build().id();
    node.submit(job.timeout(Duration.ofMillis(1)));
    fleet.settle(Duration.ofMinutes(1));
    return Durations.toMicros(
        node.ask(node.name, new Queries.ExplainJob("default", id)).quotes().get(0).run());
  }

  @ParameterizedTest
  @CsvSource({"0,erratic", "1,steady"})
  void cautionPrefersASteadyNodeToOneThatIsFasterOnAverage(double caution, String chosen) {
    SimNode home = startOnDisc("steady", caution);
    startOnDisc("erratic", caution);
    for (int round = 0; round < 20; round++) {
      run(home, job(1_200).require("node", "steady"));
      run(home, job(round % 2 == 0 ? 1_500 : 500).require("node", "erratic"));
    }
    fleet.time.runFor(Duration.ofMillis(200)); // Until the board shows that the last job has ended.

    assertThat(run(home, job(1_000)).node()).isEqualTo(chosen);
  }

  @Test
  void runTimesSurviveACrashAndKeepAging() {
    SimNode node = startOnDisc("a", 1);
    run(node, job(7_000));
    fleet.time.runFor(Duration.ofSeconds(10));
    node.crash();
    fleet.time.runFor(Duration.ofSeconds(50));
    node.start();

    assertThat(quotedMicros(node, job(9))).isEqualTo(7_000_000);
    assertThat(node.core().report().load().runTimes().values())
        .isNotEmpty()
        .allMatch(kind -> kind.age() >= 60_000_000 && kind.age() < 62_000_000);
  }

  @Test
  void steadyKindGoesToTheNodeThatHasProvedFasterForIt() {
    SimNode home = fleet.start("plain");
    fleet.start("accelerated");
    for (int round = 0; round < 4; round++) {
      run(home, job(5_000).require("node", "plain"));
      run(home, job(500).require("node", "accelerated"));
    }
    fleet.time.runFor(Duration.ofMillis(200));

    assertThat(run(home, job(500)).node()).isEqualTo("accelerated");
  }

  @Test
  void failuresAndOneOutlierTeachNothing() {
    SimNode node = startOnDisc("a", 1);
    run(node, job(200));
    run(node, SimDriver.job("broken", Duration.ofMillis(1), 1));
    run(node, job(50_000));

    assertThat(quotedMicros(node, job(9))).isEqualTo(200_000);
  }

  @Test
  void estimateStandsUntilFiveLikeItWereWrong() {
    SimNode node = fleet.start("a");
    Duration second = Duration.ofSeconds(1);
    for (int round = 0; round < 5; round++) {
      assertThat(quotedMicros(node, job(9).estimate(second))).isEqualTo(1_000_000);
      run(node, job(3_000).estimate(second));
    }

    assertThat(quotedMicros(node, job(9).estimate(second))).isEqualTo(3_000_000);
    assertThat(quotedMicros(node, job(9).estimate(Duration.ofMinutes(1)))).isEqualTo(60_000_000);
  }

  @Test
  void roundTripFollowsTheLinkAndShowsItsError() {
    fleet.network.delayMicros = 10_000;
    SimNode home = fleet.start("a");
    fleet.start("b");
    fleet.time.runFor(Duration.ofSeconds(20));
    Peer peer = home.peers().named("b").orElseThrow();
    Outlook before = peer.roundTrip().orElseThrow();
    fleet.network.delayMicros = 40_000;
    fleet.time.runFor(Duration.ofSeconds(20));
    Outlook after = peer.roundTrip().orElseThrow();

    assertThat(after.mean() / before.mean()).isBetween(3.0, 5.0);
    assertThat(after.deviation()).isGreaterThan(before.deviation());
    assertThat(after.age()).isLessThan(3_000_000);
    assertThat(peer.delayMicros()).isGreaterThan(peer.roundTripMicros() / 2);
  }

  @Test
  void partsOfABatchEndTogetherOnUnequalAndBusyNodes() {
    SimNode home = fleet.start("a", settings -> settings.slots = 2);
    fleet.start("fast", settings -> settings.speed = 3);
    home.submit(job(4_000).estimate(Duration.ofSeconds(4)).require("node", "a"));
    fleet.time.runFor(Duration.ofMillis(100));
    Batch batch = new Batch(job(1).estimate(Duration.ofSeconds(100)).build(), 1_000);
    List<JobSpec> parts = batch.parts(home.core().split("default", batch.whole(), batch.units()));
    for (JobSpec part : parts) {
      home.submit(
          SimDriver.job(part.id(), part.estimate(), 0)
              .estimate(part.estimate())
              .requires(part.requires()));
    }
    fleet.settle(Duration.ofMinutes(1));

    List<Instant> ends =
        parts.stream().map(part -> home.job(part.id()).finishedAt()).sorted().toList();
    assertThat(ends).hasSize(3);
    assertThat(Duration.between(ends.get(0), ends.get(2))).isLessThan(Duration.ofMillis(300));
  }
}
