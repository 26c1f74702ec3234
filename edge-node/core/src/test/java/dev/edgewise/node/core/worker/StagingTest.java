package dev.edgewise.node.core.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimJobFiles;
import dev.edgewise.node.core.simulation.SimNode;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StagingTest {
  private final SimFleet fleet = new SimFleet(1);

  private static JobSpec.Builder job(String id, Duration work) {
    return SimDriver.job(id, work, 0).estimate(work);
  }

  @Test
  void slotWorksOnWhileInputsArrive() {
    SimNode node = fleet.start("a", settings -> settings.transferMicros = 60_000_000);

    node.submit(job("heavy", Duration.ofSeconds(1)).weight(10).input(SimJobFiles.INPUT));
    node.submit(job("plain", Duration.ofSeconds(5)));
    fleet.time.runFor(Duration.ofSeconds(10));

    assertThat(node.job("plain").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(node.whereIs("heavy")).contains("for its inputs", "1m");
    fleet.settle(Duration.ofMinutes(2));
  }

  @Test
  void longQueueHoldsFewInputsAndAnUrgentJobOvertakesIt() {
    SimNode node = fleet.start("a");
    IntStream.range(0, 50)
        .forEach(
            i -> node.submit(job("bulk-" + i, Duration.ofMinutes(1)).input(SimJobFiles.INPUT)));
    fleet.time.runFor(Duration.ofSeconds(5));
    assertThat(node.attemptsWithInputs()).isEqualTo(4);

    node.submit(job("urgent", Duration.ofSeconds(1)).input(SimJobFiles.INPUT));
    fleet.time.runFor(Duration.ofSeconds(3));

    assertThat(node.job("urgent").state()).isEqualTo(JobState.SUCCEEDED);
    fleet.settle(Duration.ofHours(1));
  }

  @Test
  void outputsWaitForRoomAtHomeButNotForEver() {
    SimNode node = fleet.start("a", settings -> settings.roomForOutputs = false);

    node.submit(job("big", Duration.ofSeconds(1)).output("out"));
    fleet.time.runFor(Duration.ofMinutes(11));
    assertThat(node.job("big").state().isFinal()).isFalse();
    fleet.time.runFor(Duration.ofMinutes(10));

    assertThat(node.job("big").state()).isEqualTo(JobState.FAILED);
    assertThat(node.job("big").reason()).contains("no room");
  }

  @Test
  void jobsGoToTheirDataUntilItsQueueOutweighsTheTransfer() {
    SimNode home = fleet.start("home", settings -> settings.transferMicros = 10_000_000);
    fleet.start("near", settings -> settings.transferMicros = 0);

    for (int i = 0; i < 40; i++) {
      home.submit(job("job-" + i, Duration.ofSeconds(1)).input(SimJobFiles.INPUT));
      fleet.time.runFor(Duration.ofMillis(100));
    }
    fleet.settle(Duration.ofMinutes(10));

    List<String> nodes = IntStream.range(0, 40).mapToObj(i -> home.job("job-" + i).node()).toList();
    assertThat(nodes.subList(0, 8)).containsOnly("near");
    assertThat(nodes).filteredOn("home"::equals).hasSizeBetween(5, 20);
  }
}
