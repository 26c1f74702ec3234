package dev.edgewise.cli.compatibility;

import static dev.edgewise.cli.compatibility.Json.assertKeeps;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The released settings, at nodes of this build, which refuse any key that they do not know. */
class SettingsIT extends AgainstRelease {
  private static final String DEFAULTS = "dev/edgewise/node/config/defaults.yaml";
  private static final List<String> COORDINATOR_ONLY = List.of("cells", "cloud", "consolidation");

  /** Their keys are the user's own, so they have no variables. */
  private static final Set<String> MAPS = Set.of("labels", "budgets");

  @ParameterizedTest
  @ValueSource(strings = {"node", "coordinator"})
  void everySettingIsTakenFromAFileAndFromVariables(String verb) throws Exception {
    try (Origin origin = new Origin()) {
      // The defaults come first, so that no key of theirs can be forgotten.
      ObjectNode settings =
          new ObjectMapper()
              .updateValue(
                  Json.yaml(rig.released.resource(DEFAULTS)),
                  Json.yaml(Rig.resource("settings.yaml").replace("ORIGIN", origin.url())));
      if (verb.equals("node")) {
        settings.remove(COORDINATOR_ONLY);
      }
      Node fromFile = describe(verb, "from-file", settings.toString());
      Node fromVariables = describe(verb, "from-variables", "");
      addVariables("EDGEWISE_NODE", settings, fromVariables.variables);
      fromVariables.variables.putAll(
          Map.of(
              "EDGEWISE_LOG_FORMAT",
              "json",
              "EDGEWISE_LOG_LEVEL",
              "debug",
              "EDGEWISE_LIBRARY_LOG_LEVEL",
              "debug"));

      fromFile.launch(rig.current);
      fromVariables.launch(rig.current);

      for (Node node : List.of(fromFile, fromVariables)) {
        JsonNode expected =
            settings
                .deepCopy()
                .retain("site", "slots", "gpus", "speed", "memory", "labels", "commands", "policy");
        assertKeeps(node.name, expected, node.awaitReady().api.get("/v1/node"));
        if (verb.equals("coordinator")) {
          assertThat(node.api.get("/v1/spend").at("/tiers/1/name").asText()).isEqualTo("central");
          assertThat(node.api.get("/v1/cells").at("/items/0/tenant").asText()).isEqualTo("lab");
          assertThat(node.api.status("/v1/models/consolidation")).isEqualTo(200);
        }
      }
      assertThat(fromVariables.log()).containsPattern("(?m)^\\{.*DEBUG.*}$");
    }
  }

  @Test
  void exampleStartsANodeWithAllItsSettingsSwitchedOn() throws Exception {
    int clusterPort = freePort();
    String example =
        Files.readString(rig.released.home().resolve("share/node.yaml"))
            .replaceAll("(?m)^#(?=\\w|  )", "")
            .replace("192.168.1.11:5701", "127.0.0.1:" + clusterPort)
            .replace("gate-1.example.org:7710", "127.0.0.1:" + freePort())
            .replaceAll("0\\.0\\.0\\.0|192\\.168\\.1\\.10|models\\.example\\.org", "127.0.0.1");

    Node node = rig.node("gate-1", example).start(rig.current, "--cluster-port=" + clusterPort);

    assertKeeps(
        "the node",
        Json.yaml("{slots: 4, speed: 0.7, labels: {camera: front}}"),
        node.api.get("/v1/node"));
  }

  /** A node would need root for it, so the doctor reads it. */
  @Test
  void runAsIsStillASetting() throws Exception {
    Files.writeString(
        scratch.resolve("run-as.yaml"), "{runAs: nobody, httpPort: 0, clusterPort: 0}");

    Rig.Result doctor =
        rig.run(
            rig.process(
                rig.current.launcher().toString(), "doctor", "--json", "--config=run-as.yaml"));

    assertKeeps(
        "the first finding",
        Json.yaml("{subject: settings, level: ok}"),
        Json.parse(doctor.out()).at("/findings/0"));
  }

  private Node describe(String verb, String name, String settings) throws IOException {
    Node node = verb.equals("node") ? rig.node(name, settings) : rig.coordinator(name, settings);
    Files.writeString(node.directory.resolve("cells.yaml"), Rig.resource("cells.yaml"));
    return node;
  }

  /** Adds a variable for each section, and for each key in it. */
  private static void addVariables(String prefix, JsonNode section, Map<String, String> variables) {
    section.forEachEntry(
        (key, value) -> {
          String variable =
              prefix + "_" + key.replaceAll("(?=[A-Z])", "_").toUpperCase(Locale.ROOT);
          variables.put(variable, value.isValueNode() ? value.asText() : value.toString());
          if (value.isObject() && !MAPS.contains(key)) {
            addVariables(variable, value, variables);
          }
        });
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
