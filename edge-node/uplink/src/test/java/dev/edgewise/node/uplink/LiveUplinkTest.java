package dev.edgewise.node.uplink;

import static dev.edgewise.node.server.TestNode.eventually;
import static dev.edgewise.node.uplink.Stations.USER;
import static dev.edgewise.node.uplink.Stations.ask;
import static dev.edgewise.node.uplink.Stations.assertRefused;
import static dev.edgewise.node.uplink.Stations.attach;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.internal.Addresses;
import dev.edgewise.node.server.TestNode;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LiveUplinkTest {
  @TempDir Path directory;
  private long slot;

  @Test
  void picosShareTheOwnersPermitFallBackWithoutItAndKeepWhatTheyLearn() {
    String uplink = "uplink: {owner: macro, permits: 1, lease: 400ms}";
    JsonNode learned;
    try (TestNode edge = TestNode.start(directory, "edge", uplink)) {
      attach(edge, "light", 1);
      assertThat(report(edge, "light").getString("mode")).isEqualTo("local");
      try (TestNode macro = TestNode.start(directory, "macro", uplink, edge.joinSetting())) {
        eventually(() -> assertThat(report(edge, "light").getString("mode")).isEqualTo("joint"));
        attach(macro, "heavy", 1_000);
        eventually(() -> assertThat(modes(edge, macro)).containsExactly("local", "joint"));
        assertThat(macro.get("/metrics").text())
            .contains(
                "edgewise_uplink_permits_leased", "edgewise_model_samples{model=\"uplink.heavy\"}");
        eventually(() -> assertThat(report(edge, "light").getString("mode")).isEqualTo("joint"));
      }
      eventually(
          () -> assertThat(edge.get("/metrics").text()).contains("edgewise_uplink_permits_held 0"));
      assertThat(report(edge, "light").getString("mode")).isNotEqualTo("joint");
      assertThat(edge.get("/v1/activity").json().findValue("uplink.light")).isNotEmpty();
      learned = edge.get("/v1/models/uplink.light").json();
      refusesBadReports(edge);
      assertThat(edge.get("/v1/models/uplink.light").json().get("state"))
          .isEqualTo(learned.get("state"));
      assertThat(edge.get("/v1/models").json().at("/items/0/refused").asInt()).isEqualTo(5);
    }

    try (TestNode edge = TestNode.start(directory, "edge", uplink)) {
      assertThat(edge.get("/v1/models/uplink.light").json()).isEqualTo(learned);
      assertThat(attach(edge, "light", 1).getLong("samples")).isPositive();
      String other =
          edge.post("/v1/tokens", "{\"role\": \"submit\", \"tenant\": \"other\"}")
              .json()
              .get("token")
              .asText();
      assertRefused(
          () -> ask(edge, Addresses.UPLINK_ATTACH, other, "{'pico': 'light', 'weights': [5]}"),
          403,
          "another tenant's");
      assertThat(edge.send("DELETE", "/v1/models/uplink.light", "", other).status()).isEqualTo(403);
      assertThat(
              edge.send("DELETE", "/v1/models/uplink.light", "", TestNode.TOKEN)
                  .json()
                  .get("samples")
                  .asInt())
          .isZero();
      assertThat(edge.get("/v1/models/absent").status()).isEqualTo(404);

      IntStream.range(1, 64).forEach(index -> attach(edge, "p" + index, 1));
      assertRefused(() -> attach(edge, "one-more", 1), 429, "limit of 64");
    }
  }

  private void refusesBadReports(TestNode node) {
    String good = reportOf("light");
    Map.of(
            good.replace("'queue': 4", "'queue': 9"),
            "queue must be from 0 to 8",
            good.replace("'arrivals': 0", "'arrivals': -1"),
            "arrivals must be from 0",
            good.replace("'local': 1, ", ""),
            "local is missing",
            good.replace("'joint': 4", "'joint': 'NaN'"),
            "whole number",
            good.replace(USER, USER + "," + USER),
            "1 users")
        .forEach(
            (bad, cause) ->
                assertRefused(
                    () -> ask(node, Addresses.UPLINK_REPORT, TestNode.TOKEN, bad), 400, cause));
    assertRefused(() -> ask(node, Addresses.UPLINK_REPORT, "wrong", good), 401, "token");
    assertRefused(() -> report(node, "absent"), 404, "attach");
    slot = 0;
    assertRefused(() -> report(node, "light"), 409, "is not after");
  }

  private List<String> modes(TestNode edge, TestNode macro) {
    return List.of(
        report(edge, "light").getString("mode"), report(macro, "heavy").getString("mode"));
  }

  private JsonObject report(TestNode node, String pico) {
    return ask(node, Addresses.UPLINK_REPORT, TestNode.TOKEN, reportOf(pico));
  }

  private String reportOf(String pico) {
    return Stations.report(pico, slot++);
  }
}
