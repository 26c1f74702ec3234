package dev.edgewise.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.server.TestNode;
import dev.edgewise.node.server.config.NodeSettings;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** A coordinator and the nodes that it invites, all in the test's JVM and on loopback. */
final class TestFleet implements AutoCloseable {
  private final Path home;
  private final List<String> coordinatorSettings =
      new ArrayList<>(List.of("site: cloud", "slots: 0"));
  private final Deque<TestNode> started = new ArrayDeque<>();
  TestNode coordinator;

  /** How far the coordinator's wall clock is ahead, after {@link #restartCoordinator}. */
  volatile Duration clockOffset = Duration.ZERO;

  TestFleet(Path home, String... settings) {
    this.home = home;
    coordinatorSettings.addAll(List.of(settings));
    startCoordinator();
  }

  void startCoordinator() {
    coordinator = keep(new TestNode(Coordinator.start(coordinatorConfig(), TestNode.TOKEN)));
  }

  /** Restarts the coordinator, with its consolidation on a clock that can step. */
  void restartCoordinator(Duration offset) {
    coordinator.close();
    clockOffset = offset;
    coordinator =
        keep(new TestNode(SteppedLoop.startCoordinator(coordinatorConfig(), () -> clockOffset)));
  }

  private NodeSettings coordinatorConfig() {
    return TestNode.settings(home, "hub", coordinatorSettings.toArray(String[]::new));
  }

  /** Returns the setting with which a node joins the given site. */
  String invite(String site) {
    return "invitation: "
        + coordinator
            .post("/v1/fleet/invitations", "{\"site\": \"" + site + "\"}")
            .json()
            .get("invitation")
            .asText();
  }

  TestNode join(String name, String site, String... settings) {
    return start(
        name, Stream.concat(Stream.of(invite(site)), Stream.of(settings)).toArray(String[]::new));
  }

  TestNode start(String name, String... settings) {
    return keep(TestNode.start(home, name, settings));
  }

  /** Runs a job from one node on another, and checks that its output comes back. */
  static void assertRunsOn(TestNode from, String node) {
    Job job =
        from.finished(
            from.submit(JobSpec.command("sh", "-c", "echo $EDGEWISE_NODE").require("node", node))
                .id());
    assertThat(job.state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(from.get("/v1/jobs/" + job.id() + "/logs").text()).isEqualTo(node + "\n");
  }

  /** Copies the {@code fleet} folder from one data directory to another, as a backup does. */
  static void copyFleetFolder(Path from, Path to) throws IOException {
    Path target = Files.createDirectories(to.resolve("fleet"));
    try (DirectoryStream<Path> files = Files.newDirectoryStream(from.resolve("fleet"), "*.json")) {
      for (Path file : files) {
        Files.copy(file, target.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
      }
    }
  }

  private TestNode keep(TestNode node) {
    started.push(node);
    return node;
  }

  @Override
  public void close() {
    started.forEach(TestNode::close);
  }
}
