package dev.edgewise.cli.compatibility;

import static dev.edgewise.cli.compatibility.Json.assertKeeps;
import static dev.edgewise.cli.compatibility.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The released routes and bus addresses, at a node of this build. */
class ApiIT extends AgainstRelease {
  @Test
  void servedContractKeepsAllOfTheReleasedOne() throws Exception {
    Node node = rig.node("solo").start(rig.current);

    assertThat(
            OpenApiComparison.breaks(
                Json.yaml(rig.released.resource("dev/edgewise/api/openapi.yaml")),
                Json.yaml(node.api.text("/v1/openapi.yaml"))))
        .isEmpty();
  }

  @Test
  void everyBusAddressAnswers() throws Exception {
    Node node = rig.node("solo").start(rig.current);
    Path token = scratch.resolve("barrier-token");
    String gang =
        """
        {id: gang, workers: 1, command: [sh, -c,
          'echo $EDGEWISE_BARRIER_TOKEN >"$0"; while [ -e "$0" ]; do sleep 0.1; done', '%s']}""";

    try (Bridge bridge = new Bridge(node, Rig.TOKEN)) {
      assertHas(
          "{id: gang, home: solo}", bridge.ask("edgewise.jobs.submit", gang.formatted(token)));
      eventually(() -> assertThat(token).content(UTF_8).endsWith("\n"));
      try (Bridge worker = new Bridge(node, Files.readString(token).strip())) {
        assertHas(
            "{step: 0, values: [7]}", worker.ask("edgewise.gangs.barrier", "{step: 0, value: 7}"));
      }
      assertHas("state: cancelled", bridge.ask("edgewise.jobs.cancel", "id: gang"));
      assertHas(
          "state: cancelled",
          bridge.ask("edgewise.jobs.get", "{id: gang, wait: 1s, home: solo, tenant: default}"));
      assertHas("{pico: roof, model: uplink.roof, samples: 0}", bridge.attachPico());
      JsonNode grant = bridge.reportPico(17);
      assertHas("{pico: roof, slot: 17}", grant);
      assertThat(grant.path("mode").asText()).isIn("idle", "local", "joint");
    }
  }

  private static void assertHas(String fields, JsonNode answer) throws IOException {
    assertKeeps("the answer", Json.yaml(fields), answer);
  }
}
