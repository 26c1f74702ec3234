package dev.edgewise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.server.Node;
import dev.edgewise.node.server.config.ConfigLoader;
import dev.edgewise.node.server.config.NodeConfig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The doctor, and the files that the archive holds for operators. */
class OperatingTest {
  private static final Path SHARE = Path.of("src/archive/share");

  @TempDir Path directory;

  @Test
  void theExampleSettingsAreValidWithEveryLineSwitchedOn() throws IOException {
    String all = Files.readString(SHARE.resolve("node.yaml")).replaceAll("(?m)^#(?! \\S)", "");

    NodeConfig config =
        ConfigLoader.load(
                Files.writeString(directory.resolve("node.yaml"), all),
                Wire.tree(Map.of()),
                Map.of())
            .node();

    assertThat(config.cache().origins()).hasSize(1);
    assertThat(config.slots()).isEqualTo(4);
  }

  @Tag("slow")
  @Test
  void theDashboardNamesOnlyMetricsThatANodeHas() throws Exception {
    try (Node first = start("a", List.of());
        Node second = start("b", List.of(first.clusterAddress()))) {
      List<String> names =
          Pattern.compile("edgewise_\\w+")
              .matcher(Wire.mapper().readTree(SHARE.resolve("grafana.json").toFile()).toString())
              .results()
              .map(MatchResult::group)
              .toList();
      HttpRequest scrape =
          HttpRequest.newBuilder(URI.create(second.url() + "/metrics"))
              .header("Authorization", "Bearer secret")
              .build();
      HttpClient http = HttpClient.newHttpClient();

      assertThat(names).isNotEmpty();
      Installation.patiently()
          .untilAsserted(
              () ->
                  assertThat(
                          http.send(scrape, HttpResponse.BodyHandlers.ofString())
                              .body()
                              .lines()
                              .map(line -> line.replaceFirst("[{ ].*", "")))
                      .containsAll(names));
      assertThat(
              doctor("--name b --data-dir @b --join " + first.clusterAddress())
                  .json()
                  .findValuesAsText("detail"))
          .contains(
              "are not checked while the node is running",
              "a node of its site answers at " + first.clusterAddress());
    }
  }

  @Test
  void theDoctorNamesATakenPortAndAMistypedSetting() throws IOException {
    Files.writeString(directory.resolve("typo.yaml"), "slot: 2");
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      ReplayRun port = doctor("--data-dir @new --http-port " + taken.getLocalPort());
      ReplayRun typo = doctor("--config @typo.yaml");

      assertThat(List.of(port, typo)).map(ReplayRun::exitCode).containsOnly(1);
      assertThat(port.out()).contains("cannot listen on 127.0.0.1:" + taken.getLocalPort());
      assertThat(typo.out()).contains("the nearest valid one is 'slots'");
      assertThat(directory.resolve("new")).doesNotExist();
    }
  }

  @Test
  void theDoctorNamesAPortThatIsSetTwice() throws IOException {
    try (ServerSocket own = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      ReplayRun run =
          doctor(
              "--data-dir @new --http-port %1$d --bridge-port %1$d".formatted(own.getLocalPort()));

      assertThat(run.out()).contains(own.getLocalPort() + " is also the httpPort");
    }
  }

  private ReplayRun doctor(String flags) {
    return ReplayRun.ofCommand(directory, "doctor --json " + flags);
  }

  private Node start(String name, List<String> join) {
    return Node.start(
        ConfigLoader.load(
            null,
            Wire.tree(
                Map.of(
                    "name",
                    name,
                    "httpPort",
                    0,
                    "clusterPort",
                    0,
                    "join",
                    join,
                    "dataDir",
                    directory.resolve(name))),
            Map.of()),
        "secret");
  }
}
