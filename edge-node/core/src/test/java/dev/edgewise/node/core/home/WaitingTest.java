package dev.edgewise.node.core.home;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobState;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs that wait, and what is held for them, follow the causes as those change. */
class WaitingTest {
  private final SimFleet fleet = new SimFleet(1);
  private final SimNode home = fleet.start("home", settings -> settings.slots = 0);
  private final SimNode worker =
      fleet.start("worker", settings -> settings.labels = Map.of("gpu", "yes"));

  @Test
  void reasonNamesThePresentCause() {
    worker.crash();
    fleet.time.runFor(Duration.ofSeconds(10));
    home.submit(SimDriver.job("j", Duration.ofSeconds(1), 0).require("gpu", "yes"));
    fleet.time.runFor(Duration.ofSeconds(2));
    assertThat(home.job("j").reason()).contains("worker is down");

    worker.settings.labels = Map.of();
    worker.start();
    fleet.time.runFor(Duration.ofSeconds(5));

    assertThat(home.job("j").reason())
        .contains("worker lacks the label gpu=yes")
        .doesNotContain("down");
  }

  @ParameterizedTest(name = "after a restart: {0}")
  @ValueSource(booleans = {false, true})
  void allThatIsHeldForARevokedHomeIsFreed(boolean restart) {
    for (int seconds : List.of(3, 600, 601)) {
      Duration work = Duration.ofSeconds(seconds);
      home.submit(SimDriver.job("j" + seconds, work, 0).estimate(work));
    }
    fleet.time.runFor(Duration.ofSeconds(1));
    home.crash();
    fleet.time.runFor(Duration.ofSeconds(10));
    if (restart) {
      worker.crash();
      worker.start();
    }
    assertThat(worker.holdsNothing()).isFalse();

    worker.core().expel("home"::equals);
    fleet.time.runFor(Duration.ofSeconds(1));

    assertThat(worker.holdsNothing()).isTrue();
    assertThat(fleet.starts("j601")).isEmpty();
  }

  @Test
  void homeThatIsRevokedAndInvitedAgainStartsNothingTwice() {
    home.submit(SimDriver.job("once", Duration.ofMinutes(10), 0));
    fleet.time.runFor(Duration.ofSeconds(1));
    home.crash();
    worker.core().expel("home"::equals);
    fleet.time.runFor(Duration.ofSeconds(10));

    home.settings.membership = "second";
    home.start();
    fleet.settle(Duration.ofMinutes(20));

    assertThat(home.job("once").state()).isEqualTo(JobState.LOST);
    assertThat(fleet.starts("once")).hasSize(1);
  }
}
