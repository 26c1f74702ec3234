package dev.edgewise.loadtests.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.client.NodeUrl;
import dev.edgewise.node.server.config.EnvironmentSettings;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One {@code edgewise node} of a {@link LocalFleet}. */
public final class NodeProcess {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static final long POLL_MS = 20;
  private static final long STOP_SECONDS = 20;
  private static final int LOG_LINES_QUOTED = 3;

  /**
   * Several JVMs share this machine briefly, so they compile early and never optimise, which would
   * compete with their work.
   */
  static final String SHORT_LIVED_JVM =
      "-XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=0.3 -XX:-UsePerfData -Xmx256m";

  /** Native libraries are unpacked into the node's directory, and go with it. */
  private static final String OWN_TEMPORARY_FILES = "-Dorg.sqlite.tmpdir=. -Djna.tmpdir=.";

  /** What a node prints when it is ready. */
  private record Ready(String url, String clusterAddress, @Nullable Integer linkPort) {}

  /** Something to wait for. */
  public interface Condition {
    boolean holds() throws IOException, InterruptedException;
  }

  private final String name;
  private final String token;
  private final Path output;
  private final Path log;
  private final Process process;
  private volatile @Nullable Ready ready;

  /** Starts the program, which is the launcher with its verb and any flags, in the directory. */
  public NodeProcess(List<String> program, LocalFleet.Member member, Path directory, String token)
      throws IOException {
    this(program, member, directory, token, SHORT_LIVED_JVM);
  }

  NodeProcess(
      List<String> program,
      LocalFleet.Member member,
      Path directory,
      String token,
      String javaOptions)
      throws IOException {
    this.name = member.name();
    this.token = token;
    output = directory.resolve("ready.json");
    log = directory.resolve("node.log");
    Files.writeString(directory.resolve("node.yaml"), member.yaml());
    List<String> command = new ArrayList<>(program);
    command.addAll(
        List.of(
            "--json",
            "--stop-on-stdin-close",
            "--name=" + name,
            "--config=node.yaml",
            "--data-dir=data",
            "--http-port=0"));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectOutput(output.toFile())
            .redirectError(Redirect.appendTo(log.toFile()));
    Map<String, String> environment = builder.environment();
    environment.keySet().removeIf(variable -> variable.startsWith(EnvironmentSettings.PREFIX));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("EDGEWISE_TOKEN", token);
    environment.put("EDGEWISE_HOME", directory.toString());
    environment.put(
        "EDGEWISE_JAVA_OPTS",
        String.join(
            " ",
            javaOptions,
            OWN_TEMPORARY_FILES,
            environment.getOrDefault("EDGEWISE_JAVA_OPTS", "")));
    process = builder.start();
  }

  public String name() {
    return name;
  }

  public String url() {
    return requireNonNull(ready).url();
  }

  /** Returns the port on which it takes links, whatever address it advertises. */
  public int linkPort() {
    return requireNonNull(requireNonNull(ready).linkPort(), "it takes no links");
  }

  public long pid() {
    return process.pid();
  }

  public Endpoint endpoint() {
    return new Endpoint(NodeUrl.parse(url()), token, null);
  }

  public NodeApi api() {
    return new NodeApi(endpoint());
  }

  /** Returns what it has printed on standard error, through any restarts. */
  public String log() throws IOException {
    return Files.readString(log);
  }

  /**
   * Polls until the condition holds, and fails with the end of the node's log if it dies or takes
   * too long.
   *
   * @param goal completes the sentence "the node did not ..."
   */
  public void await(String goal, Condition condition) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    while (!condition.holds()) {
      if (process.waitFor(POLL_MS, MILLISECONDS) || System.nanoTime() - deadline > 0) {
        // The JVM's own complaints go to standard output.
        List<String> lines = (Files.readString(output) + log()).lines().toList();
        int from = Math.max(0, lines.size() - LOG_LINES_QUOTED);
        String tail = String.join(" ", lines.subList(from, lines.size()));
        String why = process.isAlive() ? "timed out" : "exit code " + process.exitValue();
        throw new IOException("node %s did not %s (%s): %s".formatted(name, goal, why, tail));
      }
    }
  }

  /** Stops it in good order, or by force if that takes too long, and waits for its end. */
  public void stop() {
    askToStop();
    process.onExit().completeOnTimeout(process, STOP_SECONDS, SECONDS).join();
    kill();
  }

  /** Ends it as {@code kill -9} does, and waits for its end. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  void askToStop() {
    process.destroy();
  }

  boolean isReady() {
    return ready != null && process.isAlive();
  }

  public String clusterAddress() {
    return requireNonNull(ready).clusterAddress();
  }

  public void awaitReady() throws IOException, InterruptedException {
    await("start", this::readAnnouncement);
  }

  // The JVM's own messages, such as a collector's log, may stand around it.
  private boolean readAnnouncement() throws IOException {
    for (String line : Files.readAllLines(output)) {
      if (line.startsWith("{") && line.endsWith("}")) {
        ready = Wire.mapper().readValue(line, Ready.class);
      }
    }
    return ready != null;
  }
}
