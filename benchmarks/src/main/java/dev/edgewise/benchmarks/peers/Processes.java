package dev.edgewise.benchmarks.peers;

import dev.edgewise.loadtests.fleet.TempDirectory;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The processes of one peer and their temporary directory, which go together. */
final class Processes implements AutoCloseable {
  private final List<Process> started = new ArrayList<>();

  private final TempDirectory temporary;

  Processes() throws IOException {
    temporary = TempDirectory.plain();
  }

  Path directory() {
    return temporary.directory();
  }

  /** Passes on a peer's lines, on a thread of its own, until the peer ends. */
  static void follow(Stream<String> lines, Consumer<String> reader, String threadName) {
    Runnable reading =
        () -> {
          try {
            lines.forEach(reader);
          } catch (UncheckedIOException closed) {
            // The peer has ended. Any job that it owed counts as an error.
          }
        };
    new Thread(reading, threadName).start();
  }

  Process start(String... command) throws IOException {
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    started.add(process);
    return process;
  }

  static void awaitLine(BufferedReader output, String wanted) throws IOException {
    if (output.lines().noneMatch(line -> line.contains(wanted))) {
      throw new IOException("a peer ended before it said '" + wanted + "'");
    }
  }

  @Override
  public void close() {
    for (Process process : started) {
      List<ProcessHandle> children = process.descendants().toList();
      process.destroyForcibly().onExit().join();
      children.forEach(ProcessHandle::destroyForcibly);
    }
    temporary.close();
  }
}
