package dev.edgewise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.server.Node;
import dev.edgewise.node.server.config.ConfigLoader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmulateUplinkTest {
  @TempDir Path directory;

  @Test
  void aLiveNodeDecidesExactlyAsReplayDoes() throws IOException {
    // With no permits, nothing depends on when a lease arrives.
    Files.writeString(
        directory.resolve("s.json"),
        "{\"slots\": 400, \"permits\": 0, \"picos\": [{\"count\": 2, \"users\": [{\"rate\": 0.4}, {\"rate\": 0.3, \"weight\": 3}]}]}");
    Files.writeString(directory.resolve("token"), "secret");
    ObjectNode flags =
        Wire.mapper()
            .createObjectNode()
            .put("httpPort", 0)
            .put("clusterPort", 0)
            .put("https", true)
            .put("dataDir", directory.resolve("data").toString());
    flags.putObject("uplink").put("permits", 0);
    try (Node node =
        Node.start(
            ConfigLoader.load(null, flags, Map.of("EDGEWISE_HOME", directory.toString())),
            "secret")) {
      String at = " --json --token-file @token --ca-file @data/ca.pem --url " + node.url();
      JsonNode live =
          ReplayRun.ofCommand(directory, "emulate-uplink @s.json --slot 0s" + at).json();
      JsonNode replayed =
          ReplayRun.of(directory, "uplink @s.json --policy olius --no-bounds --json").json();

      assertThat(live.get("cost")).isEqualTo(replayed.at("/policies/0/cost"));
      assertThat(ReplayRun.ofCommand(directory, "models uplink.pico-0 --reset" + at).exitCode())
          .isZero();
      assertThat(ReplayRun.ofCommand(directory, "models" + at).json().findValuesAsText("samples"))
          .containsExactly("0", "400");

      assertThat(
              ReplayRun.ofCommand(directory, "emulate-uplink @s.json --slot 0s --deadline 0s" + at)
                  .json()
                  .get("late")
                  .asInt())
          .isOne();
      assertThat(
              ReplayRun.ofCommand(
                      directory, "emulate-uplink @s.json --slot 0s --policy max-rate" + at)
                  .json()
                  .get("cost"))
          .isEqualTo(
              ReplayRun.of(directory, "uplink @s.json --policy max-rate --no-bounds --json")
                  .json()
                  .at("/policies/0/cost"));
    }
  }
}
