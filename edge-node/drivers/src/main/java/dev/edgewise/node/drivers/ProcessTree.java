package dev.edgewise.node.drivers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.ByteSize;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.drivers.cgroup.Cgroup;
import dev.edgewise.node.model.run.ResourceUsage;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A command and its descendants, in a session and process group of their own. With a cgroup, that
 * includes those that leave the group.
 */
final class ProcessTree implements RunningCommand {
  private static final Logger LOG = LoggerFactory.getLogger(ProcessTree.class);
  private static final Redirect NO_INPUT = Redirect.from(new File("/dev/null"));
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(1);

  /** Bubblewrap runs as two processes: the leader, and the init of the sandbox's PID namespace. */
  private static final int SANDBOX_HELPERS = 2;

  /**
   * Where a command's processes are kept.
   *
   * @param oomScore added to their share of the memory, in thousandths, when the kernel picks one
   *     to kill
   */
  record Bounds(Cgroup cgroup, int oomScore, boolean sandboxed) {}

  private final Child leader;
  private final @Nullable Bounds bounds;

  private ProcessTree(Child leader, @Nullable Bounds bounds) {
    this.leader = leader;
    this.bounds = bounds;
  }

  /** Starts it with no cgroup of its own. */
  static ProcessTree start(Launch launch) throws IOException {
    return new ProcessTree(
        launch.needsShell() ? startGated(launch, pid -> {}) : SetsidChild.start(launch, NO_INPUT),
        null);
  }

  static ProcessTree start(Launch launch, Bounds bounds) throws IOException {
    return new ProcessTree(
        startGated(
            launch.inCgroup(bounds.cgroup()),
            pid -> ProcessTable.setOomScore(pid, bounds.oomScore())),
        bounds);
  }

  private static Child startGated(Launch launch, LongConsumer preparation) throws IOException {
    Child leader =
        SpawnedChild.AVAILABLE
            ? SpawnedChild.start(launch.gated())
            : SetsidChild.start(launch.gated(), Redirect.PIPE);
    try (OutputStream input = leader.input()) {
      preparation.accept(leader.pid());
      if (launch.changesUser()) {
        // The pipe is root's, so without this a job could not open /dev/stdout or /dev/stderr.
        Files.setPosixFilePermissions(
            Path.of("/proc/" + leader.pid() + "/fd/1"),
            PosixFilePermissions.fromString("rw--w--w-"));
      }
      release(input, launch.privateInput());
    } catch (IOException e) {
      abandon(leader);
      throw e;
    }
    return leader;
  }

  private static void release(OutputStream input, String privateInput) {
    try (input) {
      input.write(("\n" + privateInput).getBytes(UTF_8));
    } catch (IOException endedEarly) {
      // Its exit code and its log say why.
    }
  }

  private static void abandon(Child leader) throws IOException {
    Signals.toProcess(leader.pid(), Signals.KILL);
    leader.awaitExit();
    leader.output().close();
  }

  /** Kills all in a cgroup, and waits for that. */
  static void killAll(Cgroup cgroup) {
    if (!ProcessTable.await(() -> !killOnce(cgroup), Duration.ZERO)) {
      LOG.warn("The processes {} outlived SIGKILL", cgroup.members());
    }
  }

  private static boolean killOnce(Cgroup cgroup) {
    if (cgroup.members().isEmpty()) {
      return false;
    }
    cgroup.kill(pid -> Signals.toProcess(pid, Signals.KILL));
    return true;
  }

  @Override
  public InputStream output() {
    return leader.output();
  }

  String leaderEnvironment() {
    return new ProcessTable.Row(leader.pid(), leader.pid()).environment();
  }

  @Override
  public Driver.Exited awaitExit() {
    return new Driver.Exited(leader.awaitExit());
  }

  // Signals come first, so that ps shows the processes as stopped. The freezer then keeps them so,
  // whoever sends them SIGCONT.
  @Override
  public void pause(Runnable stopped, BooleanSupplier wanted) {
    signal(Signals.STOP);
    stopped.run();
    if (bounds != null) {
      ProcessTable.poll(
          () -> !wanted.getAsBoolean() || processes().stream().allMatch(ProcessTable::isStopped),
          TIME_TO_STOP);
      bounds.cgroup().setFrozen(true);
    }
  }

  @Override
  public void resume() {
    if (bounds != null) {
      bounds.cgroup().setFrozen(false);
    }
    signal(Signals.CONT);
  }

  @Override
  public void terminate() {
    if (bounds == null || !bounds.sandboxed()) {
      signal(Signals.TERM);
    } else if (processes().size() > SANDBOX_HELPERS) {
      // The sandbox would end with its leader, and leave the command no time to tidy up.
      processes().stream()
          .filter(pid -> pid != leader.pid())
          .forEach(pid -> Signals.toProcess(pid, Signals.TERM));
    } else {
      kill();
    }
    resume(); // A stopped process acts on TERM only once it runs again.
  }

  @Override
  public void kill() {
    signalGroup(Signals.KILL);
    if (bounds != null) {
      killAll(bounds.cgroup());
    }
  }

  @Override
  public Launch killer() {
    String members =
        bounds == null
            ? "/dev/null"
            : bounds.cgroup().joinFiles().get(0).resolveSibling("cgroup.procs").toString();
    // Twice, for what was forked while the list was read.
    String script = "kill -s KILL -- \"-$1\" $(cat \"$2\"); kill -s KILL $(cat \"$2\")";
    return new Launch(
        List.of("/bin/sh", "-c", script, "edgewise", Long.toString(leader.pid()), members),
        Map.of("PATH", Programs.SYSTEM_PATH),
        Path.of("/"));
  }

  private void signal(int signal) {
    signalGroup(signal);
    if (bounds != null) {
      processes().stream()
          .filter(
              pid -> ProcessTable.row(pid).filter(row -> row.group() != leader.pid()).isPresent())
          .forEach(pid -> Signals.toProcess(pid, signal));
    }
  }

  // Until setsid has run there is no group, and the leader is all there is to signal. It may make
  // the group and fork between the first two calls, hence the third.
  private void signalGroup(int signal) {
    if (!Signals.toGroup(leader.pid(), signal) && leader.isAlive()) {
      Signals.toProcess(leader.pid(), signal);
      Signals.toGroup(leader.pid(), signal);
    }
  }

  /** Zombies answer a probe but do not count: in a container nobody may ever collect them. */
  @Override
  public boolean hasProcesses() {
    return (bounds != null || Signals.toGroup(leader.pid(), Signals.PROBE))
        && !processes().isEmpty();
  }

  @Override
  public boolean containsAllDescendants() {
    return bounds != null;
  }

  @Override
  public List<Long> processes() {
    return bounds != null
        ? bounds.cgroup().members()
        : ProcessTable.living().stream()
            .filter(process -> process.group() == leader.pid())
            .map(ProcessTable.Row::pid)
            .toList();
  }

  @Override
  public ResourceUsage usage() {
    ResourceUsage counted = bounds == null ? ResourceUsage.UNKNOWN : bounds.cgroup().usage();
    return counted.isWhole() || !leader.isAlive()
        ? counted
        : counted.max(ProcessTable.usageOf(processes()));
  }

  @Override
  public Optional<ResourceUsage.Pressure> pressure() {
    return bounds == null ? Optional.empty() : bounds.cgroup().pressure();
  }

  @Override
  public boolean ranOutOfMemory(ByteSize limit) {
    return bounds != null && bounds.cgroup().ranOutOfMemory();
  }

  @Override
  public boolean ranOutOfProcesses(int limit) {
    return bounds != null && bounds.cgroup().ranOutOfProcesses();
  }

  @Override
  public void remove() {
    if (bounds != null) {
      remove(bounds.cgroup());
    }
  }

  /** The kernel holds on to a cgroup for a moment after its last process has ended. */
  static void remove(Cgroup cgroup) {
    if (!ProcessTable.await(cgroup::remove, Duration.ZERO)) {
      LOG.warn("A job's cgroup could not be removed; it may hold a process that is stuck");
    }
  }
}
