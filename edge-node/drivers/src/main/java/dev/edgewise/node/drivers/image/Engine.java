package dev.edgewise.node.drivers.image;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.support.DaemonThreads;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/**
 * Podman or Docker, through the command line that they share. Every call blocks.
 *
 * @param flags the operator's, for each container
 */
public record Engine(Kind kind, Path program, List<String> flags) {
  /** How long a call that moves no image may take. */
  public static final Duration BRIEF = Duration.ofMinutes(1);

  private static final int MAX_OUTPUT_BYTES = 1 << 20;

  /** The engines that are known to work. */
  public enum Kind {
    PODMAN,
    DOCKER
  }

  /** What a call printed. */
  public record Answer(boolean succeeded, String output, String complaint) {}

  public Answer call(String... arguments) {
    return call(BRIEF, List.of(arguments));
  }

  /** An interrupt ends the call. */
  public Answer call(Duration timeout, List<String> arguments) {
    try {
      Process process = command(arguments).start();
      try {
        process.getOutputStream().close();
        FutureTask<String> output = drain(process.getInputStream());
        FutureTask<String> errors = drain(process.getErrorStream());
        if (!process.waitFor(timeout.toMillis(), MILLISECONDS)) {
          return new Answer(false, "", label() + " did not finish in " + Durations.format(timeout));
        }
        String lastLine =
            errors.get().lines().reduce((first, last) -> last).orElse(label() + " failed");
        return new Answer(process.exitValue() == 0, output.get(), lastLine);
      } finally {
        process.destroyForcibly();
      }
    } catch (IOException | ExecutionException e) {
      return new Answer(false, "", String.valueOf(e.getMessage()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return new Answer(false, "", "the node is stopping");
    }
  }

  public String label() {
    return kind.name().toLowerCase(Locale.ROOT);
  }

  /** Returns the node's variables, which tell an engine its socket, its store and its proxy. */
  public static Map<String, String> environment() {
    Map<String, String> variables = new HashMap<>(System.getenv());
    variables
        .keySet()
        .removeIf(name -> name.startsWith("EDGEWISE_") || name.equals("NOTIFY_SOCKET"));
    return variables;
  }

  private ProcessBuilder command(List<String> arguments) {
    ProcessBuilder builder =
        new ProcessBuilder(
            Stream.concat(Stream.of(program.toString()), arguments.stream()).toList());
    builder.environment().keySet().retainAll(environment().keySet());
    return builder.directory(new File("/"));
  }

  private static FutureTask<String> drain(InputStream stream) {
    FutureTask<String> text =
        new FutureTask<>(
            () -> {
              String kept = new String(stream.readNBytes(MAX_OUTPUT_BYTES), UTF_8);
              stream.transferTo(OutputStream.nullOutputStream());
              return kept.strip();
            });
    DaemonThreads.named("edgewise-engine").newThread(text).start();
    return text;
  }
}
