package dev.edgewise.cli.faults;

import static dev.edgewise.cli.faults.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.internal.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * A coordinator that dies for good, returns, or is restored. The test plays the cloud's provider.
 */
@Timeout(900)
class CoordinatorIT {
  private static final String CLOUD =
      """
      cloud:
        exchangeRate: 1h
        budget: 100
        tiers:
        - name: rented
          cap: 1
          lease: 30m
          machines: [{name: small, price: 3.6, startup: 1s}]
          up: [sh, -c, 'cd "$0"; echo $EDGEWISE_INVITATION > up; echo $EDGEWISE_MACHINE > machine', '%1$s']
          down: [sh, -c, 'echo $EDGEWISE_MACHINE >> "$0/down"', '%1$s']
      """;

  @TempDir Path scratch;
  private Rig rig;
  private Victim hub;

  @BeforeEach
  void install() throws Exception {
    rig = new Rig(scratch);
    hub = rig.coordinator("hub", "site: core", "slots: 0", CLOUD.formatted(scratch)).start();
  }

  @AfterEach
  void stop() throws IOException {
    rig.close();
  }

  @Test
  void standbyInASiteOfThreeTakesOverByItself() throws Exception {
    Victim spare = standby("core");
    Victim edge = rig.node("edge").start(hub.invitationFlag("core"));
    Victim stolen = rig.node("stolen").start(hub.invitationFlag("south"));
    stolen.kill();
    hub.api.delete("/v1/fleet/nodes/stolen");
    JsonNode kept = newToken(hub);
    JsonNode leaked = newToken(hub);
    edge.api.submit(rig.ledger.job("local", Ledger.WAIT).require("node", "spare"));
    String machine = rentFor(edge);
    edge.api.awaitState("local", JobState.RUNNING);
    awaitCopy(hub, spare);
    String invitation = hub.invitationFlag("north");
    revoke(hub, leaked);

    hub.kill();
    assertThat(filesWithTheKey())
        .containsExactlyInAnyOrder(
            "hub/data/fleet/authority.json", "spare/data/fleet/authority.json");
    wipe(hub);
    long killed = System.nanoTime();

    awaitCoordinator(spare, spare, edge);
    Rig.report("the standby became the coordinator", killed);
    assertThat(List.of(statusWith(kept, edge), statusWith(leaked, edge), statusWith(leaked, spare)))
        .containsExactly(200, 401, 401);
    assertThat(members(spare)).containsExactlyInAnyOrder("hub", "spare", "edge", machine);
    assertCloudGoesOn(edge, machine);
    rig.ledger.release("local");
    assertThat(edge.api.awaitState("local", JobState.SUCCEEDED).attempt()).isOne();
    Victim late = rig.node("late").start(invitation);
    JsonNode fresh = newToken(spare);
    eventually(() -> assertThat(statusWith(fresh, late)).isEqualTo(200));
    spare.api.delete("/v1/fleet/nodes/hub");
    assertThat(members(spare)).doesNotContain("hub");
  }

  @Test
  void standbyInAnotherSiteWaitsForTheOperatorAndTheOldCoordinatorReturnsAsItsStandby()
      throws Exception {
    Victim spare = standby("other");
    Victim edge = rig.node("edge", "outboundOnly: true").start(hub.invitationFlag("north"));
    JsonNode leaked = newToken(hub);
    Path backup = backUp(hub);
    revoke(hub, leaked);
    String machine = rentFor(edge);
    awaitCopy(hub, spare);

    hub.kill();
    eventually(
        () -> assertThat(spare.api.nodesUp()).extracting(NodeInfo::name).doesNotContain("hub"));
    assertThat(coordinatorAt(spare)).isEqualTo("hub");
    takeOver("hub", spare);

    awaitCoordinator(spare, spare, edge);
    assertCloudGoesOn(edge, machine);
    hub.start();
    awaitCoordinator(spare, hub);
    assertThat(spare.api.read("/v1/fleet").at("/nodes/0").toString())
        .contains("\"hub\"", "\"standby\":true");
    assertThat(hub.api.send("POST", "/v1/fleet/invitations", "{}".getBytes(UTF_8)).statusCode())
        .isEqualTo(409);

    // Its backup is from when it was the coordinator, and from before the revocation.
    hub.kill();
    restore(hub, backup);
    hub.start();
    awaitCoordinator(spare, hub, edge);
    assertThat(Stream.of(hub, spare, edge))
        .allSatisfy(node -> assertThat(statusWith(leaked, node)).isEqualTo(401));

    awaitCopy(spare, hub);
    double spent = spent(spare);
    spare.kill();
    eventually(
        () -> assertThat(hub.api.nodesUp()).extracting(NodeInfo::name).doesNotContain("spare"));
    takeOver("spare", hub);
    awaitCoordinator(hub, hub, edge);
    assertThat(spent(hub)).isEqualTo(spent);
  }

  @Test
  void restoredBackupUndoesNoRevocationAndLeaksNoMachine() throws Exception {
    Victim stolen = rig.node("stolen").start(hub.invitationFlag("south"));
    stolen.kill();
    JsonNode leaked = newToken(hub);
    Path backup = backUp(hub);
    hub.api.delete("/v1/fleet/nodes/stolen");
    revoke(hub, leaked);
    Victim edge = rig.node("edge", "outboundOnly: true").start(hub.invitationFlag("north"));
    String machine = rentFor(edge);
    String port = "--link-port=" + hub.process().linkPort();

    hub.kill();
    restore(hub, backup);
    hub.start(port);
    JsonNode fresh = newToken(hub);

    eventually(() -> assertThat(statusWith(fresh, edge)).isEqualTo(200));
    eventually(() -> assertThat(members(hub)).containsExactlyInAnyOrder("hub", "edge"));
    assertThat(List.of(statusWith(leaked, hub), statusWith(leaked, edge))).containsOnly(401);
    assertThat(scratch.resolve("down")).content().contains(machine);
  }

  private Victim standby(String site) throws Exception {
    String invitation = run(hub, "invite", "--standby", "--site", site).strip();
    Victim spare =
        rig.coordinator("spare", CLOUD.formatted(scratch)).start("--invitation=" + invitation);
    assertThat(run(hub, "fleet")).containsPattern("spare +" + site + " +standby");
    return spare;
  }

  /** Has a machine rented for a job that runs until it is released, and returns its name. */
  private String rentFor(Victim home) throws Exception {
    home.api.submit(rig.ledger.job("far", Ledger.WAIT).require("tier", "rented"));
    eventually(() -> assertThat(scratch.resolve("machine")).isNotEmptyFile());
    String machine = Files.readString(scratch.resolve("machine")).strip();
    rig.node(machine).start("--invitation=" + Files.readString(scratch.resolve("up")).strip());
    home.api.awaitState("far", JobState.RUNNING);
    return machine;
  }

  private void assertCloudGoesOn(Victim home, String machine) throws Exception {
    // The first lease, at a thousandth a second.
    eventually(() -> assertThat(spent(home)).isCloseTo(1.801, within(0.001)));
    assertThat(home.api.read("/v1/spend").at("/machines/0/name").asText()).isEqualTo(machine);
    assertThat(scratch.resolve("down")).doesNotExist();
    rig.ledger.release("far");
    assertThat(home.api.awaitState("far", JobState.SUCCEEDED).attempt()).isOne();
    eventually(() -> assertThat(members(home)).doesNotContain(machine));
    assertThat(scratch.resolve("down")).content().contains(machine);
    assertThat(spent(home)).isStrictlyBetween(0.0, 1.0);
  }

  private List<String> filesWithTheKey() throws Exception {
    String key =
        Wire.mapper()
            .readTree(hub.directory.resolve("data/fleet/authority.json").toFile())
            .findValue("privateKey")
            .asText();
    Process search =
        new ProcessBuilder("grep", "-rlsF", key, "hub", "spare", "edge")
            .directory(scratch.toFile())
            .start();
    return new String(search.getInputStream().readAllBytes(), UTF_8).lines().toList();
  }

  /**
   * A job's copy follows all earlier writes, so a job that insists on one shows that they have
   * arrived.
   */
  private void awaitCopy(Victim home, Victim standby) {
    eventually(
        () ->
            assertThat(home.api.read("/v1/node").path("standby").asText()).isEqualTo(standby.name));
    JobSpec probe =
        JobSpec.command("true").id("probe-" + home.name).require("never", "met").copies(2).build();
    eventually(() -> assertThat(home.api.offer(probe).statusCode()).isLessThan(300));
  }

  private void takeOver(String dead, Victim at) throws Exception {
    assertThat(run(at, "takeover", dead)).contains(at.name);
  }

  private static void awaitCoordinator(Victim expected, Victim... asked) {
    for (Victim node : asked) {
      eventually(() -> assertThat(coordinatorAt(node)).isEqualTo(expected.name));
    }
  }

  private static String coordinatorAt(Victim node) throws Exception {
    return node.api.read("/v1/fleet").get("coordinator").asText();
  }

  private static List<String> members(Victim node) throws Exception {
    return node.api.read("/v1/fleet").findValuesAsText("name");
  }

  private static double spent(Victim node) throws Exception {
    return node.api.read("/v1/spend?days=2").findValues("cost").stream()
        .mapToDouble(JsonNode::asDouble)
        .sum();
  }

  private static JsonNode newToken(Victim coordinator) throws Exception {
    return coordinator.api.post("/v1/tokens", Map.of("role", "read"));
  }

  private static void revoke(Victim coordinator, JsonNode token) throws Exception {
    coordinator.api.delete("/v1/tokens/" + token.at("/info/id").asText());
  }

  private static int statusWith(JsonNode token, Victim node) throws Exception {
    return node.api.statusWith(token.get("token").asText());
  }

  private String run(Victim at, String... words) throws Exception {
    return rig.installation
        .run(Map.of("EDGEWISE_URL", at.process().url(), "EDGEWISE_TOKEN", Rig.TOKEN), "", words)
        .succeeded()
        .out();
  }

  private Path backUp(Victim node) throws Exception {
    Path backup = scratch.resolve("backup");
    rig.installation
        .run("backup", "--data-dir", node.directory.resolve("data").toString(), backup.toString())
        .succeeded();
    return backup;
  }

  private static void wipe(Victim node) throws Exception {
    shell(node, "rm -r data", "");
  }

  private static void restore(Victim node, Path backup) throws Exception {
    shell(node, "rm -r data && cp -a \"$0\" data", backup.toString());
  }

  private static void shell(Victim node, String script, String argument) throws Exception {
    assertThat(
            new ProcessBuilder("sh", "-c", script, argument)
                .directory(node.directory.toFile())
                .start()
                .waitFor())
        .isZero();
  }
}
