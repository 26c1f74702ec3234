package dev.edgewise.coordinator;

import static dev.edgewise.node.server.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.hived.Usage;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.server.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TenantGangsTest {
  private static final String CELLS =
      """
      physicalCluster:
        cellTypes:
          BOX: {childCellType: GPU, childCellNumber: 2, isNodeLevel: true}
        physicalCells:
        - {cellType: BOX, cellAddress: north}
        - {cellType: BOX, cellAddress: south}
      virtualClusters:
        red: {virtualCells: [{cellType: BOX, cellNumber: 1}]}
        blue: {virtualCells: [{cellType: BOX, cellNumber: 1}]}
      """;

  @TempDir Path directory;
  private TestNode north;

  @Tag("slow")
  @Test
  void tenantsKeepTheirCellsAndLendThemOut() throws IOException {
    Path cells = Files.writeString(directory.resolve("cells.yaml"), CELLS);
    try (TestFleet fleet = new TestFleet(directory, "cells: " + cells)) {
      String red = token(fleet, "red");
      String blue = token(fleet, "blue");
      north = fleet.join("north", "edge", "gpus: [0, 1]");
      fleet.join("south", "edge", "gpus: [0, 1]");
      north.awaitUp(3);
      fleet.coordinator.awaitUp(3);

      assertThat(submit(red, gang("too-wide", 3)).detail()).contains("can never run", "red");
      submit(red, gang("own", 2));
      awaitState(red, "own", JobState.RUNNING);
      submit(red, gang("queued", 1));
      submit(red, gang("borrowing", 2).priority(-1));
      awaitState(red, "borrowing", JobState.RUNNING);
      assertThat(north.get("/v1/cells").json().findValuesAsText("tenant"))
          .containsExactly("red", "blue");
      assertThat(north.send("GET", "/v1/cells", "", red).json().get("items"))
          .map(usage -> Wire.mapper().convertValue(usage, Usage.class))
          .containsExactly(new Usage("red", Map.of("BOX", 1), 2, 2, 0, 2));
      Instant startedAt = get(red, "own").job().startedAt();

      fleet.coordinator.close();
      fleet.startCoordinator();
      submit(blue, gang("entitled", 2));

      awaitState(blue, "entitled", JobState.RUNNING);
      awaitState(red, "borrowing", JobState.LOST);
      assertThat(get(red, "borrowing").job().reason())
          .isEqualTo("it was preempted by a gang of another tenant");
      assertThat(get(red, "own").job())
          .extracting(Job::state, Job::startedAt)
          .containsExactly(JobState.RUNNING, startedAt);
      eventually(
          () ->
              assertThat(get(red, "queued/explain").text())
                  .contains("in its tenant's cells", "the gang own"));

      submit(red, gang("urgent", 1).priority(5));
      awaitState(red, "urgent", JobState.RUNNING);
      awaitState(red, "queued", JobState.RUNNING);
      assertThat(get(red, "own").job().reason()).isEqualTo("it was preempted by the gang urgent");
      assertThat(get(blue, "entitled").job().state()).isEqualTo(JobState.RUNNING);
      Map.of("urgent", red, "queued", red, "entitled", blue)
          .forEach((id, token) -> north.send("DELETE", "/v1/jobs/" + id, "", token));

      fleet.coordinator.close();
      north.close();
      north = fleet.start("north", "gpus: [0, 1]");
      assertThat(submit(red, gang("alone", 1).gpus(1)).job().reason())
          .contains("cells govern", "the coordinator, hub");
    }
  }

  private static String token(TestFleet fleet, String tenant) {
    return fleet
        .coordinator
        .post("/v1/tokens", "{\"role\": \"submit\", \"tenant\": \"" + tenant + "\"}")
        .json()
        .get("token")
        .asText();
  }

  private static JobSpec.Builder gang(String id, int workers) {
    return JobSpec.command("sleep", "600").id(id).workers(workers);
  }

  private TestNode.Answer submit(String token, JobSpec.Builder job) {
    return north.send("POST", "/v1/jobs", Wire.tree(job.build()).toString(), token);
  }

  private TestNode.Answer get(String token, String path) {
    return north.send("GET", "/v1/jobs/" + path, "", token);
  }

  private void awaitState(String token, String id, JobState state) {
    eventually(() -> assertThat(get(token, id).job().state()).isEqualTo(state));
  }
}
