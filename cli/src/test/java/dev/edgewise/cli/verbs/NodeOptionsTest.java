package dev.edgewise.cli.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.internal.client.LocalNode;
import dev.edgewise.api.internal.client.LocalToken;
import dev.edgewise.api.internal.client.NodeUrl;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeOptionsTest {
  private final NodeOptions options = new NodeOptions();

  @Test
  void theFlagBeatsTheVariableWhichBeatsTheDefault(@TempDir Path home) {
    Map<String, String> environment = Map.of("EDGEWISE_URL", "localhost:1");

    assertThat(options.urls(Map.of("EDGEWISE_HOME", home.toString())))
        .singleElement()
        .hasToString("http://127.0.0.1:7700");
    assertThat(options.urls(environment)).singleElement().hasToString("http://localhost:1");
    options.url = "localhost:2";
    assertThat(options.urls(environment)).singleElement().hasToString("http://localhost:2");
  }

  @Test
  void severalAddressesKeepTheirOrderAndEachMustBeOne() {
    assertThat(options.urls(Map.of("EDGEWISE_URL", "localhost:2, localhost:1,localhost:2")))
        .extracting(NodeUrl::port)
        .containsExactly(2, 1);
    assertThatThrownBy(() -> options.urls(Map.of("EDGEWISE_URL", "localhost:2,")))
        .hasMessageContaining("'' is not a node's address");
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

  @Test
  void aNodeThatHasEndedOrRunsElsewhereIsNotTakenForLocal(@TempDir Path home) throws IOException {
    Map<String, String> environment = Map.of("EDGEWISE_HOME", home.toString());
    NodeUrl here = NodeUrl.parse("https://127.0.0.1:7700");
    NodeUrl elsewhere = NodeUrl.parse("https://192.0.2.1:7700");
    long running = ProcessHandle.current().pid();
    new LocalNode(here, List.of(here.host()), home, Integer.MAX_VALUE).publish(environment);
    new LocalNode(elsewhere, List.of(elsewhere.host()), home, running).publish(environment);

    assertThat(options.urls(environment)).singleElement().hasToString("http://127.0.0.1:7700");
    assertThatThrownBy(() -> options.token(elsewhere, environment))
        .hasMessageContaining("set EDGEWISE_TOKEN");

    new LocalNode(here, List.of(here.host()), home, running).publish(environment);
    assertThat(options.urls(environment)).singleElement().isEqualTo(here);
  }
}
