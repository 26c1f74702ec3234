package dev.edgewise.node.server.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Asks NVIDIA's tool which GPUs this machine has. It blocks. */
final class NvidiaSmi {
  private static final String PROGRAM = "nvidia-smi";
  private static final int TIMEOUT_SECONDS = 60;
  private static final int MAX_QUOTED = 300;

  private NvidiaSmi() {}

  /** Returns their indices. An {@link IllegalArgumentException} says why there are none. */
  static List<Integer> gpus(String searchPath) {
    Path program =
        Stream.of(searchPath.split(File.pathSeparator))
            .filter(directory -> !directory.isEmpty())
            .map(directory -> Path.of(directory, PROGRAM))
            .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
            .findFirst()
            .orElseThrow(() -> failure("is not on the PATH"));
    String printed = run(program);
    List<String> indices = printed.lines().map(String::strip).toList();
    if (indices.isEmpty()) {
      throw failure("lists no GPU");
    }
    if (!indices.stream().allMatch(line -> line.matches("[0-9]{1,4}"))) {
      throw failure("printed " + quoted(printed) + " in place of indices");
    }
    return indices.stream().map(Integer::valueOf).toList();
  }

  private static String run(Path program) {
    try {
      Process process =
          new ProcessBuilder(program.toString(), "--query-gpu=index", "--format=csv,noheader")
              .start();
      try {
        // What it prints fits the pipes, so it can be read afterwards.
        if (!process.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
          throw failure("did not answer within " + TIMEOUT_SECONDS + "s");
        }
        String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.exitValue() != 0) {
          String errors = new String(process.getErrorStream().readAllBytes(), UTF_8);
          throw failure("exited with " + process.exitValue() + ": " + quoted(printed + errors));
        }
        return printed.strip();
      } finally {
        process.destroyForcibly();
      }
    } catch (IOException e) {
      throw failure("cannot be run: " + e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure("was interrupted");
    }
  }

  private static String quoted(String printed) {
    String line = printed.strip().replaceAll("\\s+", " ");
    return "'" + line.substring(0, Math.min(line.length(), MAX_QUOTED)) + "'";
  }

  private static IllegalArgumentException failure(String what) {
    return new IllegalArgumentException(
        "gpus is auto, but %s %s; list the GPUs instead, like --gpus 0,1".formatted(PROGRAM, what));
  }
}
