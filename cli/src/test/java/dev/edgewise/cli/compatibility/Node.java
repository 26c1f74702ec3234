package dev.edgewise.cli.compatibility;

import static dev.edgewise.cli.compatibility.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A node or coordinator process, which either build can start on the same data directory. */
final class Node {
  /**
   * These JVMs live for seconds and share few cores, so they do without the optimising compiler.
   */
  private static final String JAVA_OPTIONS =
      "-XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xmx256m -Djna.tmpdir=.";

  final String name;
  final Path directory;
  final Path data;
  final Api api = new Api(this, Rig.TOKEN);
  final Map<String, String> variables = new HashMap<>();

  private final Rig rig;
  private final String verb;
  private Process process;
  private JsonNode ready;

  Node(Rig rig, String verb, String name, String settings) throws IOException {
    this.rig = rig;
    this.verb = verb;
    this.name = name;
    directory = Files.createDirectory(rig.scratch.resolve(name));
    data = directory.resolve("data");
    Files.writeString(directory.resolve("node.yaml"), settings);
  }

  Node start(Build build, String... flags) throws IOException {
    return launch(build, flags).awaitReady();
  }

  /** Starts it without waiting, so that several can start side by side. */
  Node launch(Build build, String... flags) throws IOException {
    ProcessBuilder builder =
        rig.process(
                build.launcher().toString(),
                verb,
                "--json",
                "--stop-on-stdin-close",
                "--name=" + name,
                "--config=node.yaml",
                "--data-dir=data",
                "--http-port=0",
                "--cluster-port=0")
            .directory(directory.toFile())
            .redirectOutput(directory.resolve("ready.json").toFile())
            .redirectError(directory.resolve("node.log").toFile());
    for (String flag : flags) {
      builder.command().removeIf(word -> word.startsWith(flag.split("=", 2)[0] + "="));
      builder.command().add(flag);
    }
    builder.environment().put("EDGEWISE_JAVA_OPTS", JAVA_OPTIONS);
    builder.environment().putAll(variables);
    ready = null;
    process = builder.start();
    return this;
  }

  Node awaitReady() throws IOException {
    assertThat(becomesReady()).as("%s started; it said: %s", name, log()).isTrue();
    return this;
  }

  /** Waits until it is ready or has exited. */
  boolean becomesReady() {
    eventually(
        () -> {
          // The JVM's own messages may stand around the announcement.
          for (String line : Files.readAllLines(directory.resolve("ready.json"))) {
            if (line.startsWith("{") && line.endsWith("}")) {
              ready = Json.parse(line);
            }
          }
          assertThat(ready != null || !process.isAlive()).as("%s said: %s", name, log()).isTrue();
        });
    return ready != null;
  }

  String url() {
    return ready.required("url").asText();
  }

  String clusterAddress() {
    return ready.required("clusterAddress").asText();
  }

  int bridgePort() {
    return ready.required("bridgePort").asInt();
  }

  /** Returns its standard error since its latest start. */
  String log() throws IOException {
    return Files.readString(directory.resolve("node.log"));
  }

  /** Waits until each of the nodes has all of them up. */
  static void awaitAllSeeAll(Node... nodes) {
    for (Node node : nodes) {
      eventually(
          () ->
              assertThat(node.api.nodesUp())
                  .as("up at " + node.name)
                  .containsAll(Stream.of(nodes).map(other -> other.name).toList()));
    }
  }

  /** Sends SIGTERM, and expects an orderly end. */
  void stop() throws IOException, InterruptedException {
    // Process.destroy would also close its input, which is a second reason to stop.
    process.toHandle().destroy();
    assertThat(process.waitFor(1, TimeUnit.MINUTES)).as("%s stopped", name).isTrue();
    assertThat(process.exitValue()).as(log()).isZero();
  }

  /** Ends it as {@code kill -9} does. */
  void kill() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
  }
}
