package dev.edgewise.node.core.gang;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A coordinator with no devices, and the sites east and west with two nodes of two slots each. */
class SiteGangsTest {
  private static final Duration LONG = Duration.ofMinutes(30);

  private final List<SimNode> nodes = new ArrayList<>();
  private SimFleet fleet;
  private SimNode hub;
  private SimNode east;
  private SimNode west;

  @Test
  void siteThatIsCutOffRunsItsWaitingGangsAndNewOnes() {
    startFleet(1);
    west.submit(gang("west", 4, 600));
    east.submit(gang("running", 4, 10));
    pass(1);
    east.submit(gang("waiting", 4, 10));
    pass(1);

    cutOffEast();
    pass(8);
    east.submit(gang("new", 3, 10));
    pass(25);

    assertThat(List.of("running", "waiting", "new"))
        .map(east::job)
        .allMatch(job -> job.state() == JobState.SUCCEEDED && job.attempt() == 1);
  }

  @Test
  void gangStaysInItsSiteUntilThatIsBusy() {
    startFleet(1);

    west.submit(gang("first", 4, 60));
    west.submit(gang("second", 4, 60));
    pass(2);

    assertThat(west.job("first").workerNodes()).containsOnly("west1", "west2");
    assertThat(west.job("second").workerNodes()).containsOnly("east1", "east2");
  }

  @Test
  void gangTooBigForASiteThatIsCutOffWaitsForTheLink() {
    startFleet(1);
    Runnable heal = cutOffEast();
    pass(10);

    east.submit(gang("wide", 6, 1));
    pass(5);
    assertThat(east.job("wide").reason()).contains("does not fit the nodes in reach", "hub");
    heal.run();
    fleet.settle(LONG);

    assertThat(east.job("wide").state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void gangSpansSitesThatReachEachOtherWithoutTheCoordinator() {
    startFleet(1);
    hub.crash();
    pass(10);

    east.submit(gang("wide", 6, 1));
    pass(3);

    assertThat(east.job("wide").state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void cellsTakeWaitingGangsFromTheSitesController() {
    startFleet(1);
    east.submit(gang("running", 4, 20).stay(JobSpec.Stay.SITE));
    pass(1);
    east.submit(gang("waiting", 4, 1).stay(JobSpec.Stay.SITE));
    hub.crash();
    pass(10);

    nodes.forEach(node -> node.settings.cellsGovern = true);
    pass(30);
    assertThat(east.job("running").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(east.job("waiting").reason()).contains("cells govern", "the coordinator, hub");
    hub.start();
    fleet.introduce();
    fleet.settle(LONG);

    assertThat(east.job("waiting"))
        .extracting(Job::state, Job::attempt)
        .containsExactly(JobState.SUCCEEDED, 1);
  }

  @Test
  void controllerWaitsForAnothersGangWithoutAskingForItsDevices() {
    startFleet(1);
    hub.submit(gang("wide", 8, 60));
    pass(2);

    east.submit(gang("local", 2, 1));
    pass(3);

    assertThat(east.whereIs("local")).contains("in use by another gang on");
  }

  @Test
  void coordinatorsWideGangGetsPastTheSitesStreamsOfSmallOnes() {
    startFleet(1);
    for (int each = 0; each < 100; each++) {
      east.submit(gang("e" + each, 1, 4 + each % 3));
      west.submit(gang("w" + each, 1, 4 + each % 4));
    }
    pass(2);

    hub.submit(gang("wide", 8, 1));
    // reserveAfter, a turn for each site's oldest gang, the longest gang, and time to notice each.
    pass(5 + 7 + 7 + 5);

    assertThat(hub.job("wide").state()).isEqualTo(JobState.SUCCEEDED);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void threeControllersSettleEveryGangThroughCutsAndLosses(long seed) {
    startFleet(seed);
    Random random = new Random(seed);
    fleet.network.jitterMicros = 50_000;
    fleet.network.lossRate = 0.05;
    List<SimNode> homes =
        IntStream.range(0, 30).mapToObj(each -> nodes.get(random.nextInt(nodes.size()))).toList();
    for (int each = 0; each < homes.size(); each++) {
      homes.get(each).submit(gang("g" + each, 1 + random.nextInt(8), 1 + random.nextInt(5)));
      fleet.time.runFor(Duration.ofMillis(random.nextInt(500)));
    }
    pass(random.nextInt(20));
    Runnable heal = cutOffEast();
    pass(random.nextInt(15));
    heal.run();

    fleet.settle(Duration.ofMinutes(4));

    for (int each = 0; each < homes.size(); each++) {
      Job job = homes.get(each).job("g" + each);
      if (job.state() == JobState.SUCCEEDED) {
        assertThat(fleet.starts(job.id())).hasSize(job.spec().worldSize());
      } else {
        // The cut came between its reservation and its start, and another gang took the devices.
        assertThat(job.reason()).as("%s", job).contains("declined worker");
        assertThat(job.workerNodes()).containsAnyOf("east1", "east2");
      }
    }
  }

  private void startFleet(long seed) {
    fleet = new SimFleet(seed);
    hub = start("hub", "centre", 0);
    start("east1", "east", 2);
    east = start("east2", "east", 2);
    start("west1", "west", 2);
    west = start("west2", "west", 2);
    fleet.introduce();
    pass(3);
  }

  private SimNode start(String name, String site, int slots) {
    SimNode node =
        fleet.start(
            name,
            settings -> {
              settings.site = site;
              settings.slots = slots;
              settings.coordinator = "hub";
            });
    nodes.add(node);
    return node;
  }

  private Runnable cutOffEast() {
    List<Runnable> heals = new ArrayList<>();
    for (String inside : List.of("east1", "east2")) {
      for (String outside : List.of("hub", "west1", "west2")) {
        heals.add(fleet.network.cut(inside, outside));
        heals.add(fleet.network.cut(outside, inside));
      }
    }
    return () -> heals.forEach(Runnable::run);
  }

  private void pass(int seconds) {
    fleet.time.runFor(Duration.ofSeconds(seconds));
  }

  private static JobSpec.Builder gang(String id, int workers, int seconds) {
    Duration work = Duration.ofSeconds(seconds);
    return SimDriver.job(id, work, 0).estimate(work).workers(workers);
  }
}
