package dev.edgewise.coordinator;

import static dev.edgewise.coordinator.TestFleet.assertRunsOn;
import static dev.edgewise.node.server.TestNode.TOKEN;
import static dev.edgewise.node.server.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.server.TestNode;
import dev.edgewise.node.transport.fleet.Invitation;
import dev.edgewise.node.transport.trust.Crypto;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Who gets into a fleet, and how they get out. */
@Timeout(240)
class MembershipTest {
  @TempDir Path home;

  @Test
  void invitationServesOneNodeOfOneFleet(@TempDir Path elsewhere) {
    try (TestFleet fleet = new TestFleet(home)) {
      String invitation = fleet.invite("north");
      Invitation real = Invitation.parse(invitation.substring("invitation: ".length()));
      String wrongPin =
          "invitation: "
              + new Invitation(
                      List.of(new Invitation.Endpoint(real.issuer().address(), Crypto.newSecret())),
                      real.secret(),
                      null)
                  .toWord();

      assertThatThrownBy(() -> fleet.start("first", wrongPin))
          .hasMessageContaining("not the coordinator that made the invitation");
      assertThatThrownBy(() -> fleet.start("first", invitation.substring(0, 80)))
          .hasMessageContaining("not a whole invitation");
      assertThatThrownBy(() -> fleet.start("first", invitation, "site: south"))
          .hasMessageContaining("is for the site 'north'");
      assertThatThrownBy(() -> TestNode.start(elsewhere, "hub", invitation))
          .hasMessageContaining("already has a node named 'hub'");
      TestNode first = fleet.start("first", invitation);
      assertThatThrownBy(() -> fleet.start("second", invitation))
          .hasMessageContaining("has been used");
      assertThat(first.post("/v1/fleet/invitations", "{}").detail()).contains("coordinator, hub");

      first.close();
      assertThatThrownBy(() -> fleet.start("first", wrongPin))
          .hasMessageContaining("member of another fleet");
      assertThat(fleet.start("first", invitation).node.site()).isEqualTo("north");
    }
  }

  @Test
  void revokedNodeIsShutOutEvenByItsNeighbour() {
    try (TestFleet fleet = new TestFleet(home)) {
      TestNode loyal = fleet.join("loyal", "north");
      TestNode stolen = fleet.join("stolen", "north");
      stolen.submit(JobSpec.command("sleep", "600").id("planted").require("node", "loyal"));
      stolen.awaitState("planted", JobState.RUNNING);

      assertThat(fleet.coordinator.send("DELETE", "/v1/fleet/nodes/stolen", "", TOKEN).text())
          .doesNotContain("stolen");

      eventually(() -> assertThat(loyal.get("/v1/nodes").text()).doesNotContain("stolen"));
      eventually(() -> assertThat(loyal.get("/v1/node").json().get("running").asInt()).isZero());
      eventually(() -> assertThat(stolen.get("/healthz").text()).contains("revoked"));
      stolen.awaitUp(1);
      assertRunsOn(fleet.coordinator, "loyal");
      // The result that it holds for the revoked home must not keep it from leaving.
      eventually(
          () ->
              assertThat(loyal.post("/v1/nodes/loyal/drain", "").json().path("done").asBoolean())
                  .isTrue());
    }
  }

  @Tag("slow")
  @Test
  void certificatesRenewByThemselvesEvenAfterTheyExpire() {
    try (TestFleet fleet = new TestFleet(home, "certificateLifetime: 10s")) {
      TestNode node = fleet.join("edge", "north");
      Instant first = expiry(node);
      eventually(() -> assertThat(expiry(node)).isAfter(first));

      node.close();
      Instant latestItCanHold = expiry(fleet.coordinator);
      eventually(() -> assertThat(Instant.now()).isAfter(latestItCanHold));

      TestNode returned = fleet.start("edge");
      assertRunsOn(fleet.coordinator, "edge");
      assertThat(expiry(returned)).isAfter(latestItCanHold);
    }
  }

  @Test
  void tokensCarryTheirRoleAndTenantThroughTheFleet() {
    try (TestFleet fleet = new TestFleet(home)) {
      TestNode node = fleet.join("edge", "north");
      JsonNode made =
          fleet
              .coordinator
              .post("/v1/tokens", "{\"role\": \"submit\", \"tenant\": \"lab\"}")
              .json();
      String token = made.get("token").asText();

      eventually(
          () ->
              assertThat(
                      node.send(
                              "POST", "/v1/jobs", "{\"id\": \"j\", \"command\": [\"true\"]}", token)
                          .job()
                          .tenant())
                  .isEqualTo("lab"));
      eventually(
          () ->
              assertThat(fleet.coordinator.send("GET", "/v1/jobs/j", "", token).job().home())
                  .isEqualTo("edge"));
      assertThat(node.post("/v1/tokens", "{\"role\": \"admin\"}").status()).isEqualTo(409);

      fleet.coordinator.send("DELETE", "/v1/tokens/" + made.at("/info/id").asText(), "", TOKEN);
      eventually(
          () -> assertThat(node.send("GET", "/v1/jobs/j", "", token).status()).isEqualTo(401));
    }
  }

  private static Instant expiry(TestNode asked) {
    return Wire.mapper()
        .convertValue(asked.get("/v1/fleet").json(), Admin.Directory.class)
        .nodes()
        .stream()
        .filter(each -> each.name().equals("edge"))
        .findFirst()
        .orElseThrow()
        .certificateExpiresAt();
  }

  @Test
  void memberThatIsDownIsStillListedAfterARestart() {
    try (TestFleet fleet = new TestFleet(home)) {
      TestNode absent = fleet.join("absent", "north");
      TestNode edge = fleet.join("edge", "south");
      absent.finished(absent.submit(JobSpec.command("true").id("there")).id());
      absent.close();
      edge.close();

      TestNode restarted = fleet.start("edge");
      restarted.awaitUp(2);

      JsonNode nodes = restarted.get("/v1/nodes").json();
      assertThat(nodes.findValuesAsText("name")).containsExactly("absent", "edge", "hub");
      assertThat(nodes.at("/items/0/state").asText()).isEqualTo("down");
      assertThat(restarted.get("/v1/jobs/there").detail()).contains("may be down: absent");
      assertThat(restarted.get("/v1/jobs").json().get("unreachable").toString()).contains("absent");
    }
  }
}
