package dev.edgewise.benchmarks.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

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

  /**
   * Runs a class of this module with the options that Hazelcast asks for, until it says "ready".
   */
  void startJvm(Class<?> main, String argument) throws IOException {
    awaitLine(
        start(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-Djava.util.concurrent.ForkJoinPool.common.parallelism=2",
                "-Dlogback.configurationFile=quiet.xml",
                "--add-modules=java.se",
                "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                "--add-opens=java.management/sun.management=ALL-UNNAMED",
                "--add-opens=jdk.management/com.sun.management.internal=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName(),
                argument)
            .inputReader(UTF_8),
        "ready");
  }

  /** Returns them with their descendants. */
  List<ProcessHandle> all() {
    return started.stream()
        .flatMap(process -> Stream.concat(Stream.of(process.toHandle()), process.descendants()))
        .toList();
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
