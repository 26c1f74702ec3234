package dev.edgewise.node.core.gang;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import dev.edgewise.node.model.node.NodeProfile;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GangControllerTest {
  private static final Duration LONG = Duration.ofMinutes(30);

  private final SimFleet fleet = new SimFleet(1);
  private final SimNode hub = start("hub", 0);
  private final SimNode north = start("north", 2);
  private final SimNode south = start("south", 2);

  @Test
  void wholeClusterGangsFromTwoHomesNeverDeadlock() {
    fleet.network.jitterMicros = 20_000;
    for (int round = 0; round < 50; round++) {
      north.submit(gang("n" + round, 4, 1));
      south.submit(gang("s" + round, 4, 1));
      fleet.time.runFor(Duration.ofMillis(100));
      fleet.settle(LONG);

      assertThat(List.of(north.job("n" + round), south.job("s" + round)))
          .extracting(Job::state)
          .containsOnly(JobState.SUCCEEDED);
    }
  }

  @Test
  void gangRestartsAsAWholeWhenAWorkersNodeDies() {
    north.submit(gang("g", 4, 100).retries(1));
    fleet.time.runFor(Duration.ofSeconds(5));

    south.crash();
    fleet.time.runFor(Duration.ofSeconds(40));
    assertThat(north.driver().residents()).isZero();
    assertThat(north.whereIs("g")).contains("room for 2 of its 4 workers");
    south.start();
    fleet.settle(LONG);

    assertThat(north.job("g").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(fleet.starts("g"))
        .extracting(SimDriver.Start::attempt)
        .containsExactly(1, 1, 1, 1, 2, 2, 2, 2);
  }

  @Test
  void runningGangKeepsItsDevicesThroughTheCoordinatorsRestart() {
    north.submit(gang("first", 4, 60));
    fleet.time.runFor(Duration.ofSeconds(2));
    south.submit(gang("second", 1, 1));
    fleet.time.runFor(Duration.ofSeconds(2));

    hub.crash();
    fleet.time.runFor(Duration.ofSeconds(20));
    hub.start();
    fleet.time.runFor(Duration.ofSeconds(10));
    assertThat(south.whereIs("second")).contains("the gang first");
    fleet.settle(LONG);

    assertThat(north.job("first").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(fleet.starts("first")).hasSize(4);
    assertThat(secondsBetweenStarts("first", "second")).isGreaterThanOrEqualTo(60);
  }

  @Test
  void reservationsExpireWhenTheCoordinatorDies() {
    south.submit(job("busy", 0.9).require("node", "south"));
    north.submit(gang("g", 4, 600));
    fleet.time.runFor(Duration.ofMillis(500));
    assertThat(north.whereIs("g")).startsWith("holding its devices").endsWith("on south");

    hub.crash();
    north.submit(job("after", 1).require("node", "north"));
    fleet.time.runFor(Duration.ofSeconds(10));

    assertThat(north.job("after").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(fleet.starts("g")).isEmpty();
    assertThat(List.of(north, south))
        .allMatch(
            node -> node.driver().residents() == 0 && node.core().report().load().queued() == 0);
  }

  @Test
  void gangAvoidsSlotsThatAreBusy() {
    north.submit(job("long", 600).require("node", "north"));
    fleet.time.runFor(Duration.ofSeconds(1));

    north.submit(gang("g", 2, 1));
    fleet.time.runFor(Duration.ofSeconds(2));

    assertThat(north.job("g").workerNodes()).containsExactly("south", "south");
  }

  @Test
  void wideGangAndLongJobBothGetPastAStreamOfSmallOnes() {
    north.submit(job("long", 100));
    north.submit(gang("first", 1, 3));
    fleet.time.runFor(Duration.ofSeconds(1));
    north.submit(gang("wide", 4, 2));
    for (int second = 0; second < 60; second++) {
      south.submit(gang("narrow" + second, 1, 2.5));
      south.submit(job("short" + second, 0.3).weight(100));
      fleet.time.runFor(Duration.ofSeconds(1));
    }
    fleet.settle(LONG);

    // reserveAfter, the longest gang on its devices, pauseAfter, and a second for each to be
    // noticed.
    assertThat(secondsBetweenStarts("first", "wide")).isLessThan(1 + 5 + 2.5 + 1 + 2);
    assertThat(north.job("long").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(north.job("long").preemptions()).isPositive();
  }

  @Test
  void jobsHaveTheirTurnBetweenGangs() {
    IntStream.range(0, 5).forEach(index -> north.submit(gang("g" + index, 4, 10)));
    fleet.time.runFor(Duration.ofSeconds(2));

    north.submit(job("ordinary", 0.5));
    fleet.time.runFor(Duration.ofSeconds(1));
    assertThat(north.whereIs("ordinary")).contains("for the gang that has slot");
    fleet.time.runFor(Duration.ofSeconds(10));

    assertThat(north.job("ordinary").state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void gangThatCannotFitIsExplainedAndBlocksNobody() {
    start("west", 1).crash();
    north.submit(gang("huge", 5, 1));
    fleet.time.runFor(Duration.ofSeconds(30));
    north.submit(gang("small", 4, 1));
    fleet.time.runFor(Duration.ofSeconds(3));

    assertThat(north.whereIs("huge")).contains("room for 4 of its 5 workers");
    assertThat(north.job("small").state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void slowdownsAreLearnedAndSurviveARestart() {
    // Three workers must span both nodes, and take twenty times their estimate there.
    for (int run = 0; run < 5; run++) {
      north.submit(gang("lesson" + run, 3, 20).estimate(Duration.ofSeconds(1)));
      fleet.time.runFor(Duration.ofSeconds(25));
    }
    hub.crash();
    hub.start();
    fleet.time.runFor(Duration.ofSeconds(5));

    north.submit(gang("g", 3, 20).estimate(Duration.ofSeconds(1)));
    fleet.time.runFor(Duration.ofSeconds(1));

    assertThat(north.core().report().load().gangMicros().get(0))
        .isBetween(10_000_000L, 20_000_000L);
  }

  @ParameterizedTest(name = "south is cut off at the time: {0}")
  @ValueSource(booleans = {false, true})
  void cancellingNeedsNoCoordinator(boolean cutOff) {
    north.submit(gang("g", 4, 6_000));
    fleet.time.runFor(Duration.ofSeconds(5));
    hub.crash();
    Runnable heal = cutOff ? fleet.isolate(south) : () -> {};
    fleet.time.runFor(Duration.ofSeconds(cutOff ? 10 : 0));

    north.cancel("g");
    fleet.time.runFor(Duration.ofSeconds(2));
    heal.run();
    fleet.time.runFor(Duration.ofSeconds(cutOff ? 3 : 0));

    assertThat(north.job("g").state()).isEqualTo(JobState.CANCELLED);
    assertThat(List.of(north, south)).allMatch(node -> node.driver().residents() == 0);
    Runnable reachHome = fleet.network.cut("north", "hub");
    hub.start();
    fleet.time.runFor(Duration.ofSeconds(10));
    reachHome.run();
    fleet.settle(LONG);
    assertThat(fleet.starts("g")).hasSize(4);
  }

  @Test
  void drainingHomeHandsOverItsWaitingGangUnlessItMustStay() {
    north.crash();
    north.settings.site = "north";
    north.start();
    fleet.introduce();
    fleet.time.runFor(Duration.ofSeconds(3));
    south.submit(gang("running", 2, 6_000).require("node", "south"));
    fleet.time.runFor(Duration.ofSeconds(2));
    north.submit(gang("blocker", 2, 6_000).require("node", "north"));
    fleet.time.runFor(Duration.ofSeconds(2));
    north.submit(gang("wide", 4, 1));
    north.submit(gang("bound", 2, 1).stay(JobSpec.Stay.SITE));
    fleet.time.runFor(Duration.ofSeconds(2));

    String heir = north.drain().heir();
    fleet.time.runFor(Duration.ofSeconds(3));

    assertThat(north.job("wide").home()).isEqualTo(heir).isNotEqualTo("north");
    assertThat(north.drain().obstacle()).contains("'bound'", "must stay");
  }

  @Test
  void workerWithCpusTakesThatManySlots() {
    north.submit(gang("first", 2, 10).cpus(2));
    fleet.time.runFor(Duration.ofSeconds(1));
    north.submit(gang("second", 1, 1));
    fleet.settle(LONG);

    assertThat(north.job("first").workerNodes()).containsExactly("north", "south");
    assertThat(secondsBetweenStarts("first", "second")).isGreaterThanOrEqualTo(10);
  }

  @Test
  void onlyAGangsWorkerIsHeldToItsGpusShareOfTheNode() {
    NodeProfile node =
        fleet
            .start(
                "trainer",
                settings -> {
                  settings.slots = 8;
                  settings.gpus = List.of(0, 1);
                })
            .peers()
            .self();
    JobSpec alone = job("g", 1).gpus(1).cpus(8).memory(new ByteSize(1_000)).build();

    assertThat(node.objection(alone)).isEmpty();
    assertThat(node.objection(alone.toBuilder().cpus(9).build())).hasValue("has only 8 slots");
    assertThat(node.gangObjection(alone).orElseThrow()).contains("of memory for each device");
    assertThat(node.roomFor(gang("g", 2, 1).gpus(1).cpus(4).build())).isEqualTo(2);
    assertThat(node.objection(gang("g", 2, 1).gpus(1).cpus(5).build()))
        .hasValue("has only 4 of its slots for a worker with 1 of its GPUs");
  }

  private SimNode start(String name, int slots) {
    return fleet.start(
        name,
        settings -> {
          settings.slots = slots;
          settings.coordinator = "hub";
        });
  }

  private double secondsBetweenStarts(String earlier, String later) {
    return (fleet.starts(later).get(0).atMicros() - fleet.starts(earlier).get(0).atMicros()) / 1e6;
  }

  private static JobSpec.Builder gang(String id, int workers, double seconds) {
    return job(id, seconds).workers(workers);
  }

  private static JobSpec.Builder job(String id, double seconds) {
    Duration work = Duration.ofMillis(Math.round(seconds * 1_000));
    return SimDriver.job(id, work, 0).estimate(work);
  }
}
