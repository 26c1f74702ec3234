package dev.edgewise.cli.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.edgewise.cli.Installation;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.awaitility.core.ThrowingRunnable;

/** The release and this tree's build, and the processes that one test starts from them. */
final class Rig implements AutoCloseable {
  static final String TOKEN = UUID.randomUUID().toString();

  final Build released;
  final Build current;
  final Path scratch;

  private final List<Node> nodes = new ArrayList<>();

  Rig(Path scratch) throws IOException, InterruptedException {
    String release = System.getProperty("edgewise.released");
    assertThat(release).as("the released build, which .ci/compatibility makes").isNotNull();
    this.scratch = scratch;
    released = new Build(Path.of(release));
    try (Installation installation = new Installation(scratch)) {
      current = new Build(installation.launcher.toRealPath().getParent().getParent());
    }
  }

  static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofSeconds(90))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(100))
        .untilAsserted(assertion);
  }

  /** Returns a file that lies beside the tests. */
  static String resource(String name) throws IOException {
    try (InputStream text = Rig.class.getResourceAsStream(name)) {
      return new String(text.readAllBytes(), UTF_8);
    }
  }

  /** Describes a node on loopback. The settings are lines of its config file. */
  Node node(String name, String... settings) throws IOException {
    return add("node", name, settings);
  }

  Node coordinator(String name, String... settings) throws IOException {
    return add("coordinator", name, settings);
  }

  /** Runs a verb against the node, and returns its standard output. It must succeed. */
  String verb(Build build, Node node, String... arguments)
      throws IOException, InterruptedException {
    return attemptVerb(build, node, arguments).output();
  }

  Result attemptVerb(Build build, Node node, String... arguments)
      throws IOException, InterruptedException {
    ProcessBuilder verb = process(build.launcher().toString(), arguments);
    verb.environment().put("EDGEWISE_URL", node.url());
    return run(verb);
  }

  /** Runs a Java program, and returns its standard output. It must succeed. */
  String java(String classPath, String... arguments) throws IOException, InterruptedException {
    ProcessBuilder java = process(System.getProperty("java.home") + "/bin/java", arguments);
    java.command().addAll(1, List.of("-XX:TieredStopAtLevel=1", "-cp", classPath));
    return run(java).output();
  }

  /** Describes a process in the test's directory, which sees none of the user's own settings. */
  ProcessBuilder process(String program, String... arguments) {
    ProcessBuilder builder = new ProcessBuilder(program).directory(scratch.toFile());
    builder.command().addAll(List.of(arguments));
    Map<String, String> environment = builder.environment();
    environment.clear();
    environment.put("PATH", System.getenv("PATH"));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("EDGEWISE_HOME", scratch.resolve("user").toString());
    environment.put("EDGEWISE_TOKEN", TOKEN);
    return builder;
  }

  /** What a process that has ended left. */
  record Result(int exitCode, String out, String err) {
    String output() {
      assertThat(exitCode).as("the exit code, after: %s%s", out, err).isZero();
      return out;
    }
  }

  Result run(ProcessBuilder builder) throws IOException, InterruptedException {
    Path out = Files.createTempFile(scratch, "out", "");
    Path err = Files.createTempFile(scratch, "err", "");
    Process process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    try {
      process.getOutputStream().close();
      assertThat(process.waitFor(2, TimeUnit.MINUTES)).as("%s ended", builder.command()).isTrue();
      return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
    } finally {
      process.destroyForcibly();
    }
  }

  private Node add(String verb, String name, String[] settings) throws IOException {
    Node node = new Node(this, verb, name, String.join("\n", settings));
    nodes.add(node);
    return node;
  }

  @Override
  public void close() {
    nodes.forEach(Node::kill);
  }
}
