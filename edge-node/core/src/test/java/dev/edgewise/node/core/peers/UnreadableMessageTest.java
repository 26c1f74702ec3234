package dev.edgewise.node.core.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import dev.edgewise.node.model.peer.Query;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A message that cannot be decoded costs its own attempt at most, and holds up no other. */
class UnreadableMessageTest {
  private final SimFleet fleet = new SimFleet(1);
  private final SimNode home = fleet.start("home", settings -> settings.slots = 0);
  private final SimNode worker = fleet.start("worker");

  @ParameterizedTest
  @ValueSource(
      strings = {"\"weight\":0", "\"payload\":1e9999999999", "\"stay\":\"orbit\"", "\"colour\":2"})
  void offerFailsItsJobWithTheCause(String field) {
    fleet.network.garble = json -> json.replace("\"weight\":7", field);

    runBoth();

    assertThat(home.job("odd"))
        .returns(JobState.FAILED, Job::state)
        .returns("worker cannot read the job", Job::reason);
    assertThat(fleet.starts("odd")).isEmpty();
  }

  @Test
  void outcomeLosesItsAttemptAndIsFreed() {
    fleet.network.garble = text -> text.equals("7s") ? "a week" : text;

    runBoth();

    assertThat(home.job("odd"))
        .returns(JobState.LOST, Job::state)
        .returns("home cannot read the report from worker", Job::reason);
    assertThat(worker.holdsNothing()).isTrue();
  }

  @Test
  void unknownTypeIsNeitherACancellationNorARefusal() {
    fleet.network.garble = text -> text.equals("Progress") ? "Usage" : text;

    runBoth();

    assertThat(home.job("odd")).returns(JobState.SUCCEEDED, Job::state).returns(1, Job::attempt);
    assertThat(home.declines).isZero();
  }

  @JsonTypeName("New")
  record NewQuestion() implements Query<Boolean> {}

  @Test
  void unknownQuestionIsRefusedAndNotWaitedFor() {
    assertThatThrownBy(() -> home.ask("worker", new NewQuestion()))
        .hasMessageContaining("worker cannot read a request from home");
  }

  private void runBoth() {
    home.submit(
        SimDriver.job("odd", Duration.ofSeconds(7), 0).weight(7).estimate(Duration.ofSeconds(7)));
    home.submit(SimDriver.job("next", Duration.ofSeconds(1), 0));
    fleet.settle(Duration.ofMinutes(1));
    assertThat(home.job("next").state()).isEqualTo(JobState.SUCCEEDED);
  }
}
