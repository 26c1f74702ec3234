package dev.edgewise.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real processes in situations where each part would wait for another. */
@Timeout(600)
@EnabledOnOs(OS.LINUX)
class StuckStatesIT {
  private static final Duration DAY = Duration.ofDays(1);

  @TempDir Path scratch;

  @ParameterizedTest(name = "for a gang: {0}")
  @ValueSource(booleans = {false, true})
  void pausedJobGetsTurnsToReleaseItsLock(boolean gang) throws Exception {
    String lock = scratch.resolve("lock").toString();
    Path held = scratch.resolve("held");
    Path gate = scratch.resolve("gate");
    try (Rig rig = new Rig(scratch)) {
      Victim node =
          rig.node("solo", "slots: 1", "gangs: {reserveAfter: 1ms, pauseAfter: 1ms}").start();
      node.api.submit(JobSpec.command("sleep", "600").id("old").estimate(DAY.multipliedBy(20)));
      node.api.awaitState("old", JobState.RUNNING);
      node.api.submit(
          JobSpec.command(
                  "flock",
                  lock,
                  "sh",
                  "-c",
                  "touch \"$0\"; until [ -e \"$1\" ]; do sleep 0.01; done",
                  held.toString(),
                  gate.toString())
              .id("holder")
              .estimate(DAY));
      Rig.eventually(() -> assertThat(held).exists());

      node.api.submit(
          JobSpec.command("flock", lock, "true")
              .id("urgent")
              .weight(100)
              .estimate(Duration.ofSeconds(1))
              .workers(gang ? 1 : null));
      node.api.awaitState("holder", JobState.PAUSED);
      Files.createFile(gate);

      node.api.awaitState("urgent", JobState.SUCCEEDED);
      node.api.cancel("old");
      Rig.eventually(
          () ->
              assertThat(ProcessHandle.of(node.process().pid()).orElseThrow().descendants())
                  .isEmpty());
    }
  }

  @Test
  void cancelStopsAGangWhileItsCoordinatorIsDown() throws Exception {
    Path pids = Files.createFile(scratch.resolve("pids"));
    try (Rig rig = new Rig(scratch)) {
      Victim hub = rig.coordinator("hub", "slots: 0").start();
      Victim north = rig.node("north", "slots: 1").start(hub.invitationFlag("north"));
      Victim south = rig.node("south", "slots: 1").start(hub.invitationFlag("south"));
      Rig.awaitAllSeeAll(hub, north, south);
      north.api.submit(
          JobSpec.command(
                  "sh",
                  "-c",
                  "echo $$ >>\"$0\"; while [ -e \"$0\" ]; do sleep 0.1; done",
                  pids.toString())
              .id("gang")
              .workers(2));
      Rig.eventually(() -> assertThat(pids).content().hasLineCount(2));
      hub.kill();

      north.api.cancel("gang");

      List<Long> workers = Files.readAllLines(pids).stream().map(Long::valueOf).toList();
      Rig.eventually(() -> assertThat(workers).noneMatch(Processes::isAlive));
    }
  }
}
