package dev.edgewise.node.core.peers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimJobFiles;
import dev.edgewise.node.core.simulation.SimNode;
import dev.edgewise.node.model.node.Protocol;
import java.time.Duration;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Nodes of different releases in one site. */
class ProtocolTest {
  private static final Duration SECOND = Duration.ofSeconds(1);
  private static final int VERSION = Protocol.CURRENT.version();

  private final SimFleet fleet = new SimFleet(1);
  private final SimNode home = fleet.start("home", settings -> settings.slots = 0);

  @Test
  void capabilitiesAreTheFieldsOfAJob() {
    assertThat(Protocol.CURRENT.capabilities())
        .contains("command", "weight", "memory", "inputs", "inputs.url", "tune.tier")
        .doesNotContain("memory.bytes");
  }

  @Test
  void neighbouringReleaseRunsJobs() {
    fleet.start(
        "next",
        settings ->
            settings.protocol =
                new Protocol(VERSION + 1, VERSION, Protocol.CURRENT.capabilities()));

    home.submit(SimDriver.job("j", SECOND, 0));
    fleet.settle(Duration.ofMinutes(1));

    assertThat(home.job("j").state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void jobGoesOnlyToANodeThatUnderstandsAllItsFields() {
    SimNode old = fleet.start("old", settings -> settings.protocol = without("timeout"));

    home.submit(SimDriver.job("plain", SECOND, 0));
    home.submit(SimDriver.job("timed", SECOND, 0).timeout(Duration.ofMinutes(1)));
    fleet.time.runFor(Duration.ofSeconds(5));

    assertThat(home.job("plain").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(home.job("timed").reason())
        .contains("old needs an upgrade to understand the job's field 'timeout'");

    upgrade(old);
    assertThat(home.job("timed").state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void fieldWithinAnInputCountsToo() {
    JobSpec.Builder job = SimDriver.job("j", SECOND, 0).input(SimJobFiles.INPUT);

    assertThat(without("inputs.sha256").objection(job.build())).isPresent();
    assertThat(without("inputs.url").objection(job.build())).isEmpty();
  }

  @Test
  void gangWaitsForAControllerThatUnderstandsIt() {
    fleet.start("a-controller", settings -> settings.protocol = without("timeout"));
    fleet.start("worker");

    home.submit(SimDriver.job("gang", SECOND, 0).workers(1).timeout(Duration.ofMinutes(1)));
    fleet.time.runFor(Duration.ofSeconds(5));

    assertThat(home.job("gang").reason()).contains("a-controller", "'timeout'");
  }

  @Test
  void drainKeepsAJobThatItsHeirWouldNotUnderstand() {
    fleet.start("old", settings -> settings.protocol = without("timeout"));
    home.submit(SimDriver.job("timed", SECOND, 0).timeout(Duration.ofMinutes(1)));
    fleet.time.runFor(SECOND);

    home.drain();
    fleet.time.runFor(Duration.ofSeconds(5));

    assertThat(home.drain().obstacle()).contains("'timed'", "old needs an upgrade");
  }

  @Test
  void releaseThatIsTooOldGetsNoSessionUntilItIsUpgraded() {
    SimNode old =
        fleet.start(
            "old",
            settings -> settings.protocol = new Protocol(1, 1, Protocol.CURRENT.capabilities()));

    home.submit(SimDriver.job("j", SECOND, 0));
    fleet.time.runFor(Duration.ofSeconds(5));

    assertThat(home.job("j").reason()).contains("old needs an upgrade");
    assertThat(old.peers().named("home").orElseThrow().unavailable())
        .hasValue("needs this node to be upgraded");

    upgrade(old);
    assertThat(home.job("j").state()).isEqualTo(JobState.SUCCEEDED);
  }

  private void upgrade(SimNode node) {
    node.crash();
    node.settings.protocol = Protocol.CURRENT;
    node.start();
    fleet.settle(Duration.ofMinutes(1));
  }

  private static Protocol without(String field) {
    return new Protocol(
        VERSION,
        VERSION,
        Protocol.CURRENT.capabilities().stream()
            .filter(each -> !each.equals(field))
            .collect(Collectors.toSet()));
  }
}
