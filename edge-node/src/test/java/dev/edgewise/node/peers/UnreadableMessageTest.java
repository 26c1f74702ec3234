package dev.edgewise.node.peers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.node.calls.Envelope;
import dev.edgewise.node.calls.EnvelopeDecoder;
import dev.edgewise.node.simulation.SimFleet;
import dev.edgewise.node.simulation.SimLauncher;
import dev.edgewise.node.simulation.SimNode;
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
  @ValueSource(strings = {"\"weight\":0", "\"payload\":1e9999999999", "\"stay\":\"orbit\""})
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
    fleet.network.garble = json -> json.replace("\"runTime\":\"7s\"", "\"runTime\":\"a week\"");

    runBoth();

    assertThat(home.job("odd"))
        .returns(JobState.LOST, Job::state)
        .returns("home cannot read the report from worker", Job::reason);
    assertThat(worker.holdsNothing()).isTrue();
  }

  @Test
  void unknownTypeIsNeitherACancellationNorARefusal() {
    fleet.network.garble = json -> json.replace("\"is\":\"Progress\"", "\"is\":\"Usage\"");

    runBoth();

    assertThat(home.job("odd")).returns(JobState.SUCCEEDED, Job::state).returns(1, Job::attempt);
    assertThat(home.declines).isZero();
  }

  @Test
  void unknownQuestionKeepsItsNumberSoThatItCanBeRefused() {
    String call =
        """
        {"from": "a", "to": "b", "body": {"is": "Call", "number": 9, "query": {"is": "New"}}}
        """;

    assertThat(EnvelopeDecoder.decode(call.getBytes(UTF_8)))
        .hasValue(new Envelope("a", "b", new Envelope.Unreadable("Call", 9)));
  }

  private void runBoth() {
    home.submit(
        SimLauncher.job("odd", Duration.ofSeconds(7), 0).weight(7).estimate(Duration.ofSeconds(7)));
    home.submit(SimLauncher.job("next", Duration.ofSeconds(1), 0));
    fleet.settle(Duration.ofMinutes(1));
    assertThat(home.job("next").state()).isEqualTo(JobState.SUCCEEDED);
  }
}
