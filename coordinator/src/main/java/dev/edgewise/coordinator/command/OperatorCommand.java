package dev.edgewise.coordinator.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.drivers.CleanStart;
import dev.edgewise.node.server.config.EnvironmentSettings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs a command from the operator's config, with no shell. It blocks. */
public final class OperatorCommand {
  private static final int QUOTED_BYTES = 300;

  private OperatorCommand() {}

  /** Fails with a 502 that quotes the end of its output, unless it exits with 0 in time. */
  public static void run(List<String> command, Map<String, String> variables, Duration limit)
      throws IOException, InterruptedException {
    // A file, since a pipe would be held open by whatever the command leaves running.
    Path output = Files.createTempFile("edgewise-", ".out");
    try {
      ProcessBuilder builder =
          new ProcessBuilder(withShippedProgram(command))
              .redirectErrorStream(true)
              .redirectOutput(output.toFile());
      builder.environment().remove("EDGEWISE_TOKEN");
      builder.environment().keySet().removeIf(name -> name.startsWith(EnvironmentSettings.PREFIX));
      builder.environment().putAll(variables);
      Process process = start(builder);
      process.getOutputStream().close();
      if (!process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
        throw failure(command, "did not end within " + Durations.format(limit));
      }
      if (process.exitValue() != 0) {
        throw failure(command, "exited with " + process.exitValue() + endOfOutput(output));
      }
    } finally {
      Files.deleteIfExists(output);
    }
  }

  private static Process start(ProcessBuilder builder) {
    try {
      return CleanStart.of(builder);
    } catch (IOException e) {
      throw new EdgewiseException(502, String.valueOf(e.getMessage()));
    }
  }

  /** The programs that ship with Edgewise need not be on the path. */
  private static List<String> withShippedProgram(List<String> command) {
    String launcher = System.getProperty("edgewise.launcher");
    return launcher == null || !command.get(0).equals("edgewise-local-cloud")
        ? command
        : Stream.concat(
                Stream.of(Path.of(launcher).resolveSibling(command.get(0)).toString()),
                command.stream().skip(1))
            .toList();
  }

  private static String endOfOutput(Path output) throws IOException {
    try (InputStream in = Files.newInputStream(output)) {
      in.skipNBytes(Math.max(0, Files.size(output) - QUOTED_BYTES));
      String words = new String(in.readNBytes(QUOTED_BYTES), UTF_8).strip().replaceAll("\\s+", " ");
      return words.isEmpty() ? "" : ": " + words;
    }
  }

  private static EdgewiseException failure(List<String> command, String what) {
    return new EdgewiseException(502, command.get(0) + " " + what);
  }
}
