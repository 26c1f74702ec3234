package dev.edgewise.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.internal.Wire;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** The release archive, unpacked under a path with a space and started through a relative link. */
public final class Installation implements AutoCloseable {
  final Path home;
  public final Path launcher;

  /** All the variables that a command gets, so it runs in the C locale and finds no real token. */
  final Map<String, String> environment = new HashMap<>();

  private final Path scratch;
  private final List<Process> started = new ArrayList<>();

  /** A command that has been started. */
  public record Running(Process process, Path outFile, Path errFile) {
    public String out() throws IOException {
      return Files.readString(outFile);
    }

    public String err() throws IOException {
      return Files.readString(errFile);
    }

    public Result finish() throws IOException, InterruptedException {
      assertThat(process.waitFor(4, MINUTES)).as("it ended; so far it said: %s", err()).isTrue();
      return new Result(process.exitValue(), out(), err());
    }
  }

  public record Result(int exitCode, String out, String err) {
    public Result succeeded() {
      assertThat(exitCode).as(err).isZero();
      return this;
    }

    public JsonNode json() throws IOException {
      return Wire.mapper().reader(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).readTree(out);
    }
  }

  public Installation(Path scratch) throws IOException, InterruptedException {
    this.scratch = scratch;
    home = unpack();
    launcher =
        Files.createSymbolicLink(
            scratch.resolve("edgewise"),
            scratch.toRealPath().relativize(home.resolve("bin/edgewise")));
    environment.put("PATH", System.getenv("PATH"));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("EDGEWISE_HOME", scratch.resolve("user").toString());
  }

  /** Once for each archive, and prepared, as the tests start many nodes. */
  private static synchronized Path unpack() throws IOException, InterruptedException {
    Path archive = Path.of(System.getProperty("edgewise.archive")).toRealPath();
    Path directory = archive.resolveSibling("my tools");
    Path stamp = directory.resolve("unpacked-" + Files.getLastModifiedTime(archive).toMillis());
    try (FileChannel otherTestJvms =
        FileChannel.open(
            archive.resolveSibling("unpack.lock"),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE)) {
      otherTestJvms.lock();
      if (Files.notExists(stamp)) {
        ProcessBuilder install =
            new ProcessBuilder(
                    "sh",
                    "-ec",
                    "rm -rf \"$1\"; mkdir \"$1\"; tar -xzf \"$0\" --strip-components=1 -C \"$1\"; \"$1/bin/edgewise\" prepare",
                    archive.toString(),
                    directory.toString())
                .redirectErrorStream(true);
        install.environment().put("JAVA_HOME", System.getProperty("java.home"));
        Process installing = install.start();
        String said = new String(installing.getInputStream().readAllBytes(), UTF_8);
        assertThat(installing.waitFor()).as(said).isZero();
        Files.createFile(stamp);
      }
    }
    return directory;
  }

  static ConditionFactory patiently() {
    return Awaitility.await().atMost(Duration.ofMinutes(2));
  }

  public Result run(String... arguments) throws IOException, InterruptedException {
    return run(Map.of(), "", arguments);
  }

  public Result run(Map<String, String> moreVariables, String input, String... arguments)
      throws IOException, InterruptedException {
    Running running = start(moreVariables, arguments);
    try (OutputStream in = running.process().getOutputStream()) {
      in.write(input.getBytes(UTF_8));
    }
    return running.finish();
  }

  /** Runs a shell script in which {@code $0} is the launcher. */
  Result script(String text) throws IOException, InterruptedException {
    Path file = Files.writeString(Files.createTempFile(scratch, "script", ""), text);
    return startProgram(
            Map.of(), List.of("sh", "-c", ". \"$1\"", launcher.toString(), file.toString()))
        .finish();
  }

  public Running start(Map<String, String> moreVariables, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(launcher.toString()));
    command.addAll(List.of(arguments));
    return startProgram(moreVariables, command);
  }

  Running startProgram(Map<String, String> moreVariables, List<String> command) throws IOException {
    Path out = Files.createTempFile(scratch, "out", "");
    Path err = Files.createTempFile(scratch, "err", "");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    builder.environment().putAll(moreVariables);
    Process process = builder.start();
    started.add(process);
    return new Running(process, out, err);
  }

  @Override
  public void close() {
    started.forEach(Process::destroyForcibly);
  }
}
