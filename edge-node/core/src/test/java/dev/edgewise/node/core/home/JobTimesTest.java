package dev.edgewise.node.core.home;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job's times stay true to each other, whatever the wall clocks do. */
class JobTimesTest {
  private static final Duration WORK = Duration.ofSeconds(10);

  private final SimFleet fleet = new SimFleet(1);
  private final SimNode home = fleet.start("home", settings -> settings.slots = 0);
  private final SimNode worker = fleet.start("worker");

  @ParameterizedTest
  @ValueSource(strings = {"PT2H", "-PT2H", "P20000D", "-P20000D"})
  void homeIsSteppedAndRestartedWhileItsJobRuns(Duration step) {
    home.submit(SimDriver.job("j", WORK, 0));
    fleet.time.runFor(Duration.ofSeconds(1));
    home.settings.clockSkewMicros = Durations.toMicros(step);
    home.crash();
    home.start();

    assertTimesAreTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"PT2H", "-PT2H", "P20000D", "-P20000D"})
  void workersClockIsOff(Duration by) {
    worker.settings.clockSkewMicros = Durations.toMicros(by);
    home.submit(SimDriver.job("j", WORK, 0));
    fleet.time.runFor(Duration.ofSeconds(5));

    Job running = home.job("j");
    assertThat(running.startedAt())
        .isBetween(running.submittedAt(), running.submittedAt().plusMillis(100));
    assertTimesAreTrue();
  }

  private void assertTimesAreTrue() {
    fleet.settle(Duration.ofMinutes(1));
    Job job = home.job("j");
    assertThat(job.startedAt()).isBetween(job.submittedAt(), job.submittedAt().plusMillis(100));
    assertThat(Duration.between(job.submittedAt(), job.finishedAt()))
        .isBetween(WORK, WORK.plusMillis(100));
  }
}
