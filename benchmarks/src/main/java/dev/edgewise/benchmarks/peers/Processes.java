package dev.edgewise.benchmarks.peers;

import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The processes of one peer, which end together. */
final class Processes implements AutoCloseable {
  private final List<Process> started = new ArrayList<>();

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
  }
}
