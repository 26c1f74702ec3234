package dev.edgewise.coordinator;

import static dev.edgewise.node.server.TestNode.TOKEN;
import static dev.edgewise.node.server.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.node.server.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A coordinator whose {@code fleet} folder is turned back. */
@Timeout(240)
class RestoreTest {
  @TempDir Path home;
  @TempDir Path backup;

  @Tag("slow")
  @Test
  void siteThatKnowsBetterUndoesTheRestoreWhenItIsBack() throws IOException {
    try (TestFleet fleet = new TestFleet(home)) {
      Path data = TestNode.config(home, "hub").dataDir();
      fleet.join("stolen", "south").close();
      JsonNode leaked = newToken(fleet.coordinator);
      TestFleet.copyFleetFolder(data, backup);
      fleet.coordinator.send("DELETE", "/v1/fleet/nodes/stolen", "", TOKEN);
      fleet.coordinator.send("DELETE", "/v1/tokens/" + leaked.at("/info/id").asText(), "", TOKEN);
      JsonNode since = newToken(fleet.coordinator);
      fleet.join("witness", "north", "outboundOnly: true").close();
      fleet.coordinator.close();

      TestFleet.copyFleetFolder(backup, data);
      fleet.startCoordinator();
      JsonNode after = newToken(fleet.coordinator);
      assertThat(statusWith(leaked, fleet.coordinator)).isEqualTo(200);
      TestNode witness = fleet.start("witness", "outboundOnly: true");

      eventually(
          () -> {
            assertThat(statusWith(leaked, witness)).isEqualTo(401);
            assertThat(statusWith(after, witness)).isEqualTo(200);
          });
      assertThat(Stream.of(leaked, since, after).map(token -> statusWith(token, fleet.coordinator)))
          .containsExactly(401, 200, 200);
      assertThat(fleet.coordinator.get("/v1/fleet").json().findValuesAsText("name"))
          .containsExactly("hub", "witness");
    }
  }

  private static JsonNode newToken(TestNode coordinator) {
    return coordinator.post("/v1/tokens", "{\"role\": \"read\"}").json();
  }

  private static int statusWith(JsonNode token, TestNode node) {
    return node.send("GET", "/v1/node", "", token.get("token").asText()).status();
  }
}
