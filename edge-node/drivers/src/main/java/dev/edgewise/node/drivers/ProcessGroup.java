package dev.edgewise.node.drivers;

import dev.edgewise.api.ByteSize;
import dev.edgewise.node.model.run.ResourceUsage;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A command and its descendants, in a session and process group of their own. */
final class ProcessGroup {
  private static final Logger LOG = LoggerFactory.getLogger(ProcessGroup.class);
  private static final Optional<File> SETSID = findSetsid().filter(found -> Signals.AVAILABLE);
  private static final File NO_INPUT = new File("/dev/null");

  private final Process leader;

  private ProcessGroup(Process leader) {
    this.leader = leader;
  }

  static boolean isSupported() {
    return SETSID.isPresent();
  }

  /** The wrapper's programs run first, and each must replace itself with the next. */
  static ProcessGroup start(
      List<String> wrapper, List<String> command, Map<String, String> environment, Path directory)
      throws IOException {
    List<String> line = new ArrayList<>(wrapper);
    line.addAll(List.of(SETSID.orElseThrow().toString(), "--"));
    line.addAll(command);
    ProcessBuilder builder =
        new ProcessBuilder(line)
            .directory(directory.toFile())
            .redirectInput(NO_INPUT)
            .redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().putAll(environment);
    return new ProcessGroup(CleanStart.of(builder));
  }

  /** Returns standard output and standard error, merged. */
  InputStream output() {
    return leader.getInputStream();
  }

  String leaderEnvironment() {
    return new ProcessTable.Row(leader.pid(), leader.pid()).environment();
  }

  /** Waits for the command itself and returns its exit code. */
  int awaitLeader() throws InterruptedException {
    return leader.waitFor();
  }

  void pause() {
    signal(Signals.STOP);
  }

  void resume() {
    signal(Signals.CONT);
  }

  void terminate() {
    signal(Signals.TERM);
    resume(); // A stopped process acts on TERM only once it runs again.
  }

  void kill() {
    signal(Signals.KILL);
  }

  // Until setsid has run there is no group, and the leader is all there is to signal. It may make
  // the group and fork between the first two calls, hence the third.
  private void signal(int signal) {
    if (!Signals.toGroup(leader.pid(), signal) && leader.isAlive()) {
      Signals.toProcess(leader.pid(), signal);
      Signals.toGroup(leader.pid(), signal);
    }
  }

  /** Zombies answer a probe but do not count: in a container nobody may ever collect them. */
  boolean hasMembers() {
    return Signals.toGroup(leader.pid(), Signals.PROBE)
        && ProcessTable.living().stream().anyMatch(process -> process.group() == leader.pid());
  }

  /**
   * Adds up its living processes, with the processor time of the children that they have waited
   * for.
   */
  ResourceUsage usage() {
    List<ProcessTable.Row> members =
        ProcessTable.living().stream().filter(process -> process.group() == leader.pid()).toList();
    return new ResourceUsage(
        Duration.ofMillis(members.stream().mapToLong(ProcessTable.Row::processorMillis).sum()),
        new ByteSize(members.stream().mapToLong(ProcessTable.Row::residentBytes).sum()));
  }

  /** Waits for a group that has been told to end, and will be killed within the grace period. */
  void awaitEmpty(Duration grace) {
    if (!ProcessTable.await(() -> !hasMembers(), grace)) {
      LOG.warn("Process group {} outlived SIGKILL; it may be stuck in the kernel", leader.pid());
    }
  }

  private static Optional<File> findSetsid() {
    return onPath("setsid", System.getenv())
        .filter(file -> file.isAbsolute() && file.canExecute())
        .findFirst();
  }

  /** Returns whether no file is where the program would be looked for. */
  static boolean isMissing(String program, Map<String, String> environment, Path directory) {
    return (program.contains("/") ? Stream.of(new File(program)) : onPath(program, environment))
        .noneMatch(
            file ->
                (file.isAbsolute() ? file : new File(directory.toFile(), file.getPath())).exists());
  }

  private static Stream<File> onPath(String program, Map<String, String> environment) {
    return Stream.of(environment.getOrDefault("PATH", "/usr/bin:/bin").split(":", -1))
        .map(directory -> new File(directory.isEmpty() ? "." : directory, program));
  }
}
