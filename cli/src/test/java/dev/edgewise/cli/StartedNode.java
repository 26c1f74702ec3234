package dev.edgewise.cli;

import static dev.edgewise.cli.Installation.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.cli.Installation.Result;
import dev.edgewise.cli.Installation.Running;
import dev.edgewise.node.drivers.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A node of an installation, and the verbs that talk to it. */
record StartedNode(Installation edgewise, Running running, String url) implements AutoCloseable {
  static final String TOKEN = "the-admin-token-of-this-test";

  private static final Pattern URL = Pattern.compile("http://127\\.0\\.0\\.1:\\d+");

  /** Skips a test on a machine that lacks root or a program, unless that is CI's. */
  static void needsRootAnd(String... programs) {
    if (System.getenv("CI") == null) {
      assumeTrue(System.getProperty("user.name").equals("root"), "it needs root");
      Stream.of(programs)
          .forEach(name -> assumeTrue(Programs.ofNode(name).isPresent(), "it needs " + name));
    }
  }

  /**
   * Runs the node behind the given words, with its settings and data beside each other in a
   * directory.
   */
  static Running launch(
      Installation edgewise, List<String> prefix, Path directory, String name, String settings)
      throws IOException {
    Path file =
        Files.writeString(
            directory.resolve(name + ".yaml"),
            "name: %s\ndataDir: %1$s\nhttpPort: 0\n%s".formatted(name, settings));
    List<String> line = new ArrayList<>(prefix);
    line.addAll(List.of(edgewise.launcher.toString(), "node", "--config", file.toString()));
    if (!settings.contains("clusterPort")) {
      line.addAll(List.of("--cluster-port", "0"));
    }
    edgewise.environment.putIfAbsent("EDGEWISE_TOKEN", TOKEN);
    edgewise.environment.putIfAbsent("EDGEWISE_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
    return edgewise.startProgram(Map.of(), line);
  }

  static StartedNode start(
      Installation edgewise, List<String> prefix, Path directory, String name, String settings)
      throws IOException {
    Running running = launch(edgewise, prefix, directory, name, settings);
    patiently().until(() -> running.err().contains("is ready") || !running.process().isAlive());
    Matcher url = URL.matcher(running.err());
    assertThat(running.process().isAlive() && url.find()).as(running.err()).isTrue();
    return new StartedNode(edgewise, running, url.group());
  }

  Result verb(String... words) throws IOException, InterruptedException {
    return verbWith(TOKEN, words);
  }

  Result verbWith(String token, String... words) throws IOException, InterruptedException {
    // In a scratch directory, where run saves the outputs.
    List<String> line =
        new ArrayList<>(
            List.of(
                "env",
                "-C",
                edgewise.launcher.getParent().toString(),
                edgewise.launcher.toString()));
    line.addAll(List.of(words));
    Running verb =
        edgewise.startProgram(Map.of("EDGEWISE_URL", url, "EDGEWISE_TOKEN", token), line);
    verb.process().getOutputStream().close();
    return verb.finish();
  }

  Job job(String id) throws IOException, InterruptedException {
    return Wire.read(verb("status", id, "--json").out().getBytes(UTF_8), Job.class);
  }

  Job await(String id, JobState state) {
    return patiently().until(() -> job(id), job -> job.state() == state);
  }

  void awaitLog(String id, String text) {
    patiently().until(() -> verb("logs", id).out(), log -> log.contains(text));
  }

  void crash() {
    running.process().destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    running.process().destroy();
    running.process().onExit().join();
  }
}
