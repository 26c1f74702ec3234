package dev.edgewise.node.server.colocation;

import static dev.edgewise.node.server.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.server.TestNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ColocationTest {
  private static final String ON = "colocation: {enabled: true, sampleEvery: 100ms}";

  @TempDir Path directory;

  @Test
  void underOnDiscBatchJobsWaitTheirTurnAndTheSiteLearnsFromThem() {
    try (TestNode north = TestNode.start(directory, "north", ON, "slots: 2", "policy: ondisc")) {
      try (TestNode south =
          TestNode.start(directory, "south", ON, "slots: 0", north.joinSetting())) {
        List<Job> batch =
            Stream.of("a", "b", "c")
                .map(kind -> north.submit(JobSpec.command("sleep", "600").kind(kind)))
                .toList();
        assertThat(north.get("/v1/jobs/" + batch.get(2).id() + "/explain").text())
            .contains("for co-location to choose it");
        assertThat(
                north
                    .finished(
                        north
                            .submit(
                                JobSpec.command("true")
                                    .weight(1_000)
                                    .estimate(Duration.ofMillis(1)))
                            .id())
                    .state())
            .isEqualTo(JobState.SUCCEEDED);

        eventually(
            () ->
                assertThat(south.get("/v1/models/colocation").json().at("/state/groups"))
                    .hasSize(2));
        north.send("DELETE", "/v1/jobs/" + batch.get(0).id(), "", TestNode.TOKEN);
        north.awaitState(batch.get(2).id(), JobState.RUNNING);
        batch.forEach(job -> north.send("DELETE", "/v1/jobs/" + job.id(), "", TestNode.TOKEN));
      }
    }
    try (TestNode south = TestNode.start(directory, "south", ON)) {
      assertThat(south.get("/v1/models/colocation").json().at("/state/readings")).isNotEmpty();
      south.send("DELETE", "/v1/models/colocation", "", TestNode.TOKEN);
      assertThat(south.get("/v1/models/colocation").json().at("/state/readings")).isEmpty();
    }
  }

  @Test
  void footprintsAreLearnedFromEachAttemptAndOutlastARestart() {
    try (TestNode node = TestNode.start(directory, "north", ON, "slots: 2")) {
      node.finished(
          node.submit(JobSpec.command("sh", "-c", "head -c 80M /dev/zero | sha512sum")).id());
      node.finished(node.submit(JobSpec.command("sleep", "0.3")).id());
    }
    try (TestNode node = TestNode.start(directory, "north", ON)) {
      JsonNode kinds = node.get("/v1/models/footprints").json().at("/state/kinds");

      assertThat(kinds).hasSize(2);
      assertThat(kinds.at("/0/cores").asDouble()).isGreaterThan(kinds.at("/1/cores").asDouble());
    }
  }
}
