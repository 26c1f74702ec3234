package dev.edgewise.node.core.cloud;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.node.Rental;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Renting machines and tasks, in simulated time. */
class CloudBrokerTest {
  private static final long HOUR_MICROS = 3_600_000_000L;
  private static final Duration LONG = Duration.ofMinutes(10);

  private final SimFleet fleet = new SimFleet(1);

  @ParameterizedTest
  @ValueSource(strings = {"machines", "tasks"})
  void clockStepsAndARestartLoseNoJobAndBillOnlyTimeThatPassed(String tier) {
    SimNode hub = coordinator();
    hub.submit(job(tier, 100));

    for (long hours : List.of(1L, -2L, 260_000L, -520_000L)) {
      fleet.time.runFor(Duration.ofSeconds(15));
      hub.settings.clockSkewMicros += hours * HOUR_MICROS;
    }
    hub.crash();
    hub.settings.clockSkewMicros = 0;
    hub.start();
    fleet.settle(LONG);

    assertThat(hub.job("j").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(fleet.starts("j")).hasSize(1);
    assertThat(hub.spent(tier)).isBetween(0.100, 0.135);
  }

  @ParameterizedTest
  @ValueSource(strings = {"machines", "tasks"})
  void jobIsLostWhenTheBudgetEndsAndNothingStaysRented(String tier) {
    fleet.cloud.budget = new BigDecimal("0.05");
    SimNode hub = coordinator();

    hub.submit(job(tier, 100));
    fleet.time.runFor(Duration.ofSeconds(1));
    fleet.settle(LONG);

    assertThat(hub.job("j").state()).isEqualTo(JobState.LOST);
    assertThat(hub.spent(tier)).isBetween(0.049, 0.05);
  }

  @Test
  void taskIsStoppedAtItsTimeout() {
    SimNode hub = coordinator();

    hub.submit(job("tasks", 100).timeout(Duration.ofSeconds(5)));
    fleet.time.runFor(Duration.ofSeconds(1));
    fleet.settle(LONG);

    assertThat(hub.job("j"))
        .returns(JobState.TIMED_OUT, Job::state)
        .returns("it ran longer than its timeout of 5s", Job::reason);
    assertThat(hub.spent("tasks")).isLessThan(0.01);
  }

  @ParameterizedTest
  @ValueSource(strings = {"machines", "tasks"})
  void nothingIsRentedForAJobWithMoreCpusThanATypeHasSlots(String tier) {
    SimNode hub = coordinator();

    hub.submit(job(tier, 1).cpus(2));
    fleet.time.runFor(Duration.ofSeconds(10));

    assertThat(hub.job("j").reason()).contains(tier + "/box has only 1 slot");
    assertThat(hub.spent(tier)).isZero();
  }

  @Test
  void wideJobWaitsAndPaysForEverySlotThatItTakes() {
    NodeProfile machine =
        fleet
            .start(
                "rented",
                settings -> {
                  settings.slots = 4;
                  settings.rental = new Rental("cloud", "box", "a", 1, Map.of());
                })
            .peers()
            .self();
    CloudOffer offer =
        new CloudOffer(machine, 0, 0, true, true, 1, Map.of(), Map.of(), true, null)
            .after("a", 0, 100, 3);

    assertThat(offer.starting()).containsEntry("a", List.of(100L, 100L, 100L, 0L));
    assertThat(offer.cheapest("a", 1, 10, 1).quote())
        .returns(0L, Quote::waiting)
        .returns(10L, Quote::surcharge);
    assertThat(offer.cheapest("a", 1, 10, 2).quote())
        .returns(100L, Quote::waiting)
        .returns(20L, Quote::surcharge);
  }

  private SimNode coordinator() {
    return fleet.start(
        "hub",
        settings -> {
          settings.slots = 0;
          settings.coordinator = "hub";
          settings.cloudTiers = true;
        });
  }

  private static JobSpec.Builder job(String tier, int seconds) {
    return SimDriver.job("j", Duration.ofSeconds(seconds), 0).require("tier", tier);
  }
}
