package dev.edgewise.cli.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.internal.LocalToken;
import dev.edgewise.api.internal.NodeUrl;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeOptionsTest {
  private final NodeOptions options = new NodeOptions();

  @Test
  void theFlagBeatsTheVariableWhichBeatsTheDefault() {
    Map<String, String> environment = Map.of("EDGEWISE_URL", "localhost:1");

    assertThat(options.url(Map.of())).hasToString("http://127.0.0.1:7700");
    assertThat(options.url(environment)).hasToString("http://localhost:1");
    options.url = "localhost:2";
    assertThat(options.url(environment)).hasToString("http://localhost:2");
  }

  @Test
  void theLocalTokenIsOfferedToLoopbackOnly(@TempDir Path home) throws IOException {
    Map<String, String> environment = Map.of("EDGEWISE_HOME", home.toString());
    NodeUrl local = NodeUrl.parse("127.0.0.1:7700");
    assertThatThrownBy(() -> options.token(local, environment))
        .hasMessageContaining("edgewise node");

    String token = LocalToken.findOrCreate(environment);

    assertThat(options.token(local, environment)).isEqualTo(token);
    assertThatThrownBy(() -> options.token(NodeUrl.parse("edge.invalid:7700"), environment))
        .hasMessageContaining("set EDGEWISE_TOKEN");
  }
}
