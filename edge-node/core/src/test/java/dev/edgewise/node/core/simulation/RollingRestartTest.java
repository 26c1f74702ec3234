package dev.edgewise.node.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.ScheduleSpec;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.AuditEntry;
import dev.edgewise.node.core.schedule.Schedules;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.schedule.UsedTimes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Nodes that drain for a restart. */
class RollingRestartTest {
  private static JobSpec.Builder work(String id, int seconds) {
    return SimDriver.job(id, Duration.ofSeconds(seconds), 0);
  }

  private static Admin.RestartStatus drain(SimNode node) {
    return node.ask(node.name, new Queries.DrainForRestart());
  }

  private static void drainAndRestart(SimFleet fleet, SimNode node) {
    for (int polls = 0; !drain(node).done(); polls++) {
      assertThat(polls).as("%s", drain(node)).isLessThan(10_000);
      fleet.time.runFor(Duration.ofMillis(250));
    }
    node.crash();
    fleet.time.runFor(Duration.ofSeconds(2));
    node.start();
    fleet.time.runFor(Duration.ofSeconds(2));
  }

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("seeds", 10));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void restartingEveryNodeInTurnLosesAndRepeatsNothing(long seed) {
    SimFleet fleet = new SimFleet(seed);
    List<SimNode> nodes =
        Stream.of("a", "b", "c")
            .map(name -> fleet.start(name, settings -> settings.slots = 2))
            .toList();
    List<String> ids = new ArrayList<>();

    for (SimNode next : nodes) {
      for (int count = 0; count < 12; count++) {
        String id = "job-" + ids.size();
        JobSpec.Builder job = work(id, 1 + fleet.random.nextInt(20));
        int shape = fleet.random.nextInt(6);
        if (shape == 0) {
          job.workers(2);
        } else if (shape == 1) {
          job.array("0-3").parallel(2);
        }
        nodes.get(fleet.random.nextInt(nodes.size())).submit(job);
        ids.add(id);
        fleet.time.runFor(Duration.ofMillis(100 + fleet.random.nextInt(1_000)));
      }
      drainAndRestart(fleet, next);
    }
    fleet.settle(Duration.ofMinutes(30));

    assertThat(ids)
        .allSatisfy(
            id ->
                assertThat(
                        nodes.stream()
                            .map(node -> node.job(id))
                            .filter(Objects::nonNull)
                            .distinct())
                    .singleElement()
                    .returns(JobState.SUCCEEDED, Job::state)
                    .returns(1, Job::attempt));
  }

  @Test
  void itWaitsForRunningWorkKeepsItsJobsAndServesAgain() {
    SimFleet fleet = new SimFleet(1);
    SimNode node = fleet.start("a");
    node.submit(work("long", 3_600).preemptible(false));
    fleet.time.runFor(Duration.ofSeconds(1));
    node.submit(work("queued", 1));
    fleet.time.runFor(Duration.ofSeconds(1));

    assertThat(drain(node)).isEqualTo(new Admin.RestartStatus("a", false, 1, null));
    List<Integer> answers = new ArrayList<>();
    node.submit(work("new", 1).build(), answers::add);
    node.submit(work("queued", 1).build(), answers::add);
    fleet.time.runFor(Duration.ofMinutes(59));
    assertThat(answers).containsExactlyInAnyOrder(503, 200);
    assertThat(drain(node).done()).isFalse();
    assertThat(fleet.starts("queued")).isEmpty();

    drainAndRestart(fleet, node);
    node.submit(work("later", 1));
    fleet.time.runFor(Duration.ofSeconds(10));

    assertThat(Stream.of("long", "queued", "later").map(id -> node.job(id).state()))
        .containsOnly(JobState.SUCCEEDED);
  }

  @Test
  void itsSchedulesGoOnFiringOnOtherNodes() {
    SimFleet fleet = new SimFleet(1);
    SimNode node = fleet.start("a");
    fleet.start("b");
    AuditEntry.Actor owner =
        new AuditEntry.Actor("t1", null, Admin.Role.SUBMIT, "default", "http", null);
    ScheduleSpec spec = ScheduleSpec.of("* * * * *", work(null, 1).build());
    node.<Schedules.Added>await(
        reply -> node.core().schedules().add(owner, "s", spec, UsedTimes.NONE, reply));

    drain(node);
    fleet.time.runFor(Duration.ofSeconds(130));

    assertThat(node.job("s-20300102T0002Z"))
        .returns(JobState.SUCCEEDED, Job::state)
        .returns("b", Job::node)
        .returns("a", Job::home);
  }
}
