package dev.edgewise.cli.compatibility;

import static dev.edgewise.cli.compatibility.Json.assertKeeps;
import static dev.edgewise.cli.compatibility.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The data directories of a coordinator and a member, written by the release and opened by this
 * build.
 */
class FleetDataIT extends AgainstRelease {
  private static final String CELLS =
      """
      physicalCluster:
        cellTypes:
          BOX: {childCellType: GPU, childCellNumber: 2, isNodeLevel: true}
        physicalCells: [{cellType: BOX, cellAddress: hub}]
      virtualClusters:
        default: {virtualCells: [{cellType: BOX, cellNumber: 1}]}
      """;
  private static final String QUICK_STOP = "timeouts: {shutdown: 100ms}";

  private Node hub;
  private Node edge;

  @ParameterizedTest
  @EnumSource
  void opensWhole(Ending ending) throws Exception {
    hub =
        rig.coordinator(
                "hub",
                "slots: 2",
                QUICK_STOP,
                "cells: " + Files.writeString(scratch.resolve("cells.yaml"), CELLS))
            .start(rig.released);
    edge = rig.node("edge", "slots: 3", "memory: 1GiB", QUICK_STOP);
    Node expelled = rig.node("expelled");
    String used = hub.api.invite("south");
    edge.launch(rig.released, "--invitation=" + hub.api.invite("north"));
    expelled.start(rig.released, "--invitation=" + used).kill();
    Node.awaitAllSeeAll(hub, edge.awaitReady());
    hub.api.delete("/v1/fleet/nodes/expelled");
    String unused = hub.api.invite("west");
    String token = hub.api.post("/v1/tokens", "role: read").required("token").asText();
    JsonNode revoked = hub.api.post("/v1/tokens", "role: admin");
    hub.api.delete("/v1/tokens/" + revoked.at("/info/id").asText());
    String revokedToken = revoked.required("token").asText();
    eventually(
        () ->
            assertKeeps(
                "the member's tokens", hub.api.get("/v1/tokens"), edge.api.get("/v1/tokens")));

    Answers atHub = new Answers(hub.api);
    Answers atEdge = new Answers(edge.api);
    // The coordinator may reissue certificates at any start.
    assertThat(atHub.note("/v1/fleet", "certificateExpiresAt").findValuesAsText("name"))
        .containsOnly("hub", "edge");
    atHub.note("/v1/tokens");
    atEdge.note("/v1/fleet", "certificateExpiresAt");
    hub.api.submit(
        "{id: done, command: [sh, -c, 'echo made | tee out'], outputs: [out], requires: {node: edge}}");
    atHub.noteJob("done", "succeeded");
    atHub.noteText("/v1/jobs/done/logs", "made\n");
    atHub.noteText("/v1/jobs/done/outputs/out", "made\n");
    edge.api.submit("{id: gang, command: ['true'], workers: 2}");
    atEdge.noteJob("gang", "succeeded");
    Gate gate = new Gate(rig);
    Gate early = new Gate(rig);
    leaveJobsUnfinished(gate, early);

    ending.end(rig, hub);
    finishWhileHomeIsAway(early);
    ending.end(rig, edge);

    // Alone, the member can have the roster from nowhere but its own disk.
    edge.start(rig.current);
    assertThat(edge.api.as(token).status("/v1/node")).isEqualTo(200);
    assertThat(edge.api.as(revokedToken).status("/v1/node")).isEqualTo(401);
    Node.awaitAllSeeAll(hub.start(rig.current), edge);
    atHub.assertKept();
    atEdge.assertKept();
    assertThat(hub.api.as(token).status("/v1/node")).isEqualTo(200);
    assertThat(hub.api.as(revokedToken).status("/v1/node")).isEqualTo(401);
    assertUnheardResultArrives(early);
    assertUnfinishedJobsEndRight(gate);
    assertInvitationsKeepTheirState(used, unused);
  }

  private void leaveJobsUnfinished(Gate gate, Gate early) throws Exception {
    String atEdge = "{id: %s, command: %s, requires: {node: edge}, %s}";
    hub.api.submit(atEdge.formatted("unheard", early.command(), "outputs: [out]"));
    hub.api.submit(atEdge.formatted("retried", gate.command(), "retries: 1, memory: 600MiB"));
    hub.api.submit(atEdge.formatted("once", gate.command(), "retries: 0"));
    edge.api.submit(
        "{id: running-gang, command: %s, workers: 2, priority: 5, retries: 1}"
            .formatted(gate.command()));
    early.awaitStarts("unheard", 1);
    gate.awaitStarts("retried", 1);
    gate.awaitStarts("once", 1);
    gate.awaitStarts("running-gang", 2);
    hub.api.submit(atEdge.formatted("short-of-memory", gate.command(), "memory: 600MiB"));
    edge.api.submit(
        "{id: waiting-gang, command: %s, workers: 2, priority: 5}".formatted(gate.command()));
    eventually(() -> assertThat(edge.api.get("/v1/node").path("queued").asInt()).isOne());
  }

  private void finishWhileHomeIsAway(Gate early) throws Exception {
    early.open();
    eventually(() -> assertThat(edge.api.get("/v1/node").path("running").asInt()).isEqualTo(2));
    // The journal writes in order, so a job that has run since shows that the result is on disk.
    edge.api.submit("{id: later, command: ['true'], requires: {node: edge}}");
    edge.api.await("later", "succeeded");
  }

  private void assertUnheardResultArrives(Gate early) throws Exception {
    hub.api.await("unheard", "succeeded");
    assertThat(early.starts("unheard")).containsExactly("1");
    assertThat(hub.api.text("/v1/jobs/unheard/logs")).isEqualTo("unheard passed\n");
    assertThat(hub.api.text("/v1/jobs/unheard/outputs/out")).isEqualTo("unheard passed\n");
  }

  private void assertUnfinishedJobsEndRight(Gate gate) throws Exception {
    eventually(
        () ->
            assertKeeps(
                "the cells",
                Json.yaml("items: [{tenant: default, devices: 2, guaranteed: 2}]"),
                hub.api.get("/v1/cells")));
    gate.open();
    hub.api.await("once", "lost");
    hub.api.await("retried", "succeeded");
    hub.api.await("short-of-memory", "succeeded");
    edge.api.await("running-gang", "succeeded");
    edge.api.await("waiting-gang", "succeeded");
    assertThat(gate.starts("once")).containsExactly("1");
    assertThat(gate.starts("retried")).containsExactly("1", "2");
    assertThat(gate.starts("short-of-memory")).containsExactly("1");
    assertThat(gate.starts("running-gang")).containsExactly("1", "1", "2", "2");
    assertThat(gate.starts("waiting-gang")).containsExactly("1", "1");
  }

  private void assertInvitationsKeepTheirState(String used, String unused) throws Exception {
    Node second = rig.node("second").launch(rig.current, "--invitation=" + used);
    Node invited = rig.node("invited", "invitation: " + unused).start(rig.current);
    Node.awaitAllSeeAll(hub, invited);
    assertThat(invited.api.get("/v1/node").path("site").asText()).isEqualTo("west");
    assertThat(second.becomesReady()).as("a used invitation admits another node").isFalse();
    assertThat(second.log()).contains("invitation");
  }
}
