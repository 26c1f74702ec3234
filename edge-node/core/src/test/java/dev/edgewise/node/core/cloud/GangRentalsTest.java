package dev.edgewise.node.core.cloud;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import dev.edgewise.node.model.node.Protocol;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Gangs on a tier of two machines with one slot each, in simulated time. */
class GangRentalsTest {
  private static final Duration LONG = Duration.ofMinutes(20);

  private final SimFleet fleet = new SimFleet(1);

  @Test
  void gangsTakeTurnsOnTheSameMachinesWhichAreThenReleased() {
    start("hub");
    SimNode edge = start("edge");

    edge.submit(gang("first", 2, 60));
    edge.submit(gang("second", 2, 60));
    pass(1);
    fleet.settle(LONG);

    for (String id : List.of("first", "second")) {
      assertThat(edge.job(id))
          .returns(JobState.SUCCEEDED, Job::state)
          .returns("machines", Job::tier);
      assertThat(fleet.starts(id)).hasSize(2);
    }
    assertThat(fleet.cloud.machinesStarted()).isEqualTo(2);
    assertThat(fleet.cloud.used()).isBetween(0.24, 0.31);
  }

  @Test
  void anotherTenantsGangGetsMachinesOfItsOwn() {
    SimNode hub = start("hub");

    hub.submit("a", gang("first", 2, 10));
    hub.submit("b", gang("second", 2, 10));
    pass(120);

    assertThat(fleet.starts("second")).hasSize(2);
    assertThat(fleet.cloud.machinesStarted()).isEqualTo(4);
  }

  @Test
  void nothingIsRentedUnlessTheBudgetCoversEveryMachine() {
    // A first lease costs 0.022.
    fleet.cloud.budget = new BigDecimal("0.04");
    SimNode hub = start("hub");

    hub.submit(gang("wide", 2, 1));
    pass(10);

    assertThat(hub.whereIs("wide")).contains("more than is left of today's budget");
    assertThat(fleet.cloud.machinesStarted()).isZero();

    hub.submit(gang("narrow", 1, 1));
    pass(20);

    assertThat(hub.job("narrow").state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void gangThatTheTierCouldNeverRunIsRefused() {
    SimNode hub = start("hub");
    List<Integer> statuses = new ArrayList<>();

    hub.submit(gang("over-the-cap", 3, 1).build(), statuses::add);
    hub.submit(gang("on-tasks", 2, 1).require("tier", "tasks").build(), statuses::add);
    hub.submit(
        SimDriver.job("no-type", Duration.ofSeconds(1), 0)
            .workers(2)
            .require("tier", "machines")
            .build(),
        statuses::add);
    pass(5);

    assertThat(statuses).containsExactly(400, 400, 400);
    assertThat(fleet.cloud.machinesStarted()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 20})
  void restartRentsNothingTwice(int afterSeconds) {
    SimNode hub = start("hub");
    SimNode edge = start("edge");
    edge.submit(gang("j", 2, 30));
    pass(afterSeconds);

    hub.crash();
    hub.start();
    pass(1);
    fleet.settle(LONG);

    assertThat(edge.job("j").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(fleet.starts("j")).hasSize(2);
    assertThat(fleet.cloud.machinesStarted()).isEqualTo(2);
  }

  @Test
  void gangThatLosesAMachineIsRetriedOnANewOne() {
    SimNode hub = start("hub");
    hub.submit(gang("j", 2, 30).retries(1));
    pass(15);

    fleet.cloud.crashAMachine();
    fleet.settle(LONG);

    assertThat(hub.job("j")).returns(JobState.SUCCEEDED, Job::state).returns(2, Job::attempt);
    assertThat(fleet.cloud.machinesStarted()).isGreaterThan(2);
  }

  @Test
  void waitingGangMovesToTheCoordinatorsSuccessor() {
    fleet.cloud.standbys.add("spare");
    // Only the successor's config has money, so the gang waits until the takeover.
    fleet.cloud.budget = BigDecimal.ZERO;
    start("hub");
    fleet.cloud.budget = BigDecimal.TEN;
    SimNode spare = start("spare");
    SimNode edge = start("edge");
    edge.submit(gang("j", 2, 5));
    pass(5);
    assertThat(edge.whereIs("j")).contains("for money");

    fleet.cloud.appoint("spare");
    pass(1);
    fleet.settle(LONG);

    assertThat(edge.job("j")).returns(JobState.SUCCEEDED, Job::state).returns(1, Job::attempt);
    assertThat(spare.spent("machines")).isPositive();
  }

  @Test
  void machinesOfAnOlderReleasePauseTheTierAndGetNoWorker() {
    Set<String> known = new HashSet<>(Protocol.CURRENT.capabilities());
    known.remove("cloud-gangs");
    fleet.cloud.protocol = new Protocol(Protocol.CURRENT.version(), 2, known);
    SimNode hub = start("hub");

    hub.submit(gang("j", 2, 5));
    pass(9);

    assertThat(hub.whereIs("j")).contains("needs an upgrade to run gangs");
    assertThat(fleet.starts("j")).isEmpty();
  }

  private SimNode start(String name) {
    return fleet.start(
        name,
        settings -> {
          settings.slots = 0;
          settings.coordinator = "hub";
          settings.cloudTiers = !name.equals("edge");
        });
  }

  private void pass(int seconds) {
    fleet.time.runFor(Duration.ofSeconds(seconds));
  }

  private static JobSpec.Builder gang(String id, int workers, int seconds) {
    return SimDriver.job(id, Duration.ofSeconds(seconds), 0)
        .workers(workers)
        .require("tier", "machines")
        .require("machine", "box");
  }
}
