package dev.edgewise.node.drivers;

import dev.edgewise.api.ByteSize;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.drivers.cgroup.Cgroup;
import dev.edgewise.node.drivers.image.Engine;
import dev.edgewise.node.model.run.ResourceUsage;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A command in an image. The engine's client relays its output and exit code. */
final class Container implements RunningCommand {
  private static final Logger LOG = LoggerFactory.getLogger(Container.class);

  /** The exit code of Podman and Docker when the engine fails, and not the command. */
  private static final int ENGINE_FAILED = 125;

  /** The least pause between asking whether it has started, since each question runs a process. */
  private static final long ASK_EVERY_NANOS = 300_000_000;

  /** In effect no limit: the node kills the container when its own grace period is over. */
  private static final Duration LONGEST_GRACE = Duration.ofDays(1);

  private final Engine engine;
  private final String name;
  private final ProcessTree client;
  private final Runnable afterRemoval;

  /**
   * The node's cgroup above the container's own. It still has the usage after the engine removes
   * that.
   */
  private final Optional<Cgroup> parent;

  private volatile Optional<Started> started = Optional.empty();
  private volatile long nextAskNanos = System.nanoTime() + ASK_EVERY_NANOS;
  private volatile boolean exited;
  private volatile boolean outOfMemory;
  private volatile boolean killedByNode;
  private volatile boolean killedByOthers;
  private volatile boolean pausedByEngine;

  /** Its first process, and its cgroup if it has one that the node can see. */
  private record Started(long pid, Optional<Cgroup> cgroup) {}

  Container(
      Engine engine,
      String name,
      ProcessTree client,
      Optional<Cgroup> parent,
      Runnable afterRemoval) {
    this.afterRemoval = afterRemoval;
    this.engine = engine;
    this.name = name;
    this.client = client;
    this.parent = parent;
  }

  /** Removes every container of a node, running or not. */
  static void removeAll(Engine engine, String store) {
    engine
        .call("ps", "--all", "--quiet", "--filter=label=" + ContainerFlags.LABEL + "=" + store)
        .output()
        .lines()
        .forEach(id -> remove(engine, id));
  }

  private static boolean remove(Engine engine, String container) {
    if (engine.call("rm", "--volumes", container).succeeded()) {
      return true;
    }
    // Podman refuses to remove a paused container, and waits ten seconds for a running one.
    engine.call("unpause", container);
    engine.call("kill", container);
    return engine.call("rm", "--force", "--volumes", container).succeeded();
  }

  @Override
  public InputStream output() {
    return client.output();
  }

  @Override
  public Driver.Ending awaitExit() {
    Driver.Exited exit = client.awaitExit();
    exited = true;
    if (exit.code() == 0) {
      return exit;
    }
    String state = inspect("{{.State.OOMKilled}} {{.State.ExitCode}}");
    outOfMemory = state.startsWith("true");
    killedByOthers = exit.code() == Signals.exitCodeOf(Signals.KILL) && !killedByNode;
    return exit.code() == ENGINE_FAILED && !state.endsWith(" " + ENGINE_FAILED)
        ? new Driver.Failed(engine.label() + " could not run the container; the log says why")
        : exit;
  }

  @Override
  public void pause(Runnable stopped, BooleanSupplier wanted) {
    if (awaitStart(wanted)) {
      pausedByEngine = engine.call("pause", name).succeeded();
      // An engine without root may have no cgroup to freeze.
      if (pausedByEngine || signal(Signals.STOP)) {
        stopped.run();
      }
    }
  }

  @Override
  public void resume() {
    if (pausedByEngine) {
      pausedByEngine = false;
      engine.call("unpause", name);
    } else {
      signal(Signals.CONT);
    }
  }

  @Override
  public void terminate() {
    resume();
    if (!awaitStart(() -> true)) {
      return;
    }
    List<Long> processes = processes();
    long first = started.orElseThrow().pid();
    // A container's first process ignores a signal that it does not catch. If it is a shell, it
    // would
    // go on to its next command, so it is stopped while the others end, and then killed.
    if (!processes.isEmpty()
        && !ProcessTable.catches(first, Signals.TERM)
        && Signals.toProcess(first, Signals.STOP)) {
      signal(Signals.TERM);
      ProcessTable.poll(
          () ->
              processes().stream().allMatch(pid -> pid == first || ProcessTable.row(pid).isEmpty()),
          LONGEST_GRACE);
      kill();
    } else if (!signal(Signals.TERM)) {
      engine.call("kill", "--signal=TERM", name);
    }
  }

  @Override
  public void kill() {
    killedByNode = true;
    boolean reached = signal(Signals.KILL);
    if (pausedByEngine) {
      resume();
    }
    if (!reached && !engine.call("kill", name).succeeded()) {
      client.kill();
    }
  }

  @Override
  public Launch killer() {
    return new Launch(
        List.of(engine.program().toString(), "kill", name), Engine.environment(), Path.of("/"));
  }

  private boolean signal(int signal) {
    return processes().stream().filter(pid -> Signals.toProcess(pid, signal)).count() > 0;
  }

  /** Nothing in a container outlives its first process. */
  @Override
  public boolean hasProcesses() {
    return !exited;
  }

  @Override
  public boolean containsAllDescendants() {
    return true;
  }

  @Override
  public List<Long> processes() {
    return lookForStart()
        .filter(running -> !exited)
        .map(
            running -> running.cgroup().map(Cgroup::members).orElseGet(() -> treeOf(running.pid())))
        .orElse(List.of());
  }

  private static List<Long> treeOf(long pid) {
    return ProcessHandle.of(pid).stream()
        .flatMap(first -> Stream.concat(Stream.of(first), first.descendants()))
        .map(ProcessHandle::pid)
        .toList();
  }

  @Override
  public ResourceUsage usage() {
    ResourceUsage counted =
        cgroups().map(Cgroup::usage).reduce(ResourceUsage.UNKNOWN, ResourceUsage::max);
    return counted.isWhole() ? counted : counted.max(ProcessTable.usageOf(processes()));
  }

  @Override
  public Optional<ResourceUsage.Pressure> pressure() {
    return parent.flatMap(Cgroup::pressure);
  }

  @Override
  public boolean ranOutOfMemory(ByteSize limit) {
    // On cgroup v1 the count of kills goes with the container, and Podman may miss it.
    ByteSize peak = killedByOthers ? usage().memory() : null;
    return outOfMemory
        || cgroups().anyMatch(Cgroup::ranOutOfMemory)
        || (peak != null && LimitWatch.isNear(peak, limit));
  }

  @Override
  public boolean ranOutOfProcesses(int limit) {
    return cgroups()
        .anyMatch(
            cgroup -> cgroup.ranOutOfProcesses() || cgroup.peakProcesses().orElse(0L) >= limit);
  }

  private Stream<Cgroup> cgroups() {
    return Stream.concat(parent.stream(), lookForStart().flatMap(Started::cgroup).stream());
  }

  @Override
  public void remove() {
    if (!remove(engine, name) && !inspect("{{.Id}}").isEmpty()) {
      LOG.warn("The container {} could not be removed", name);
    }
    afterRemoval.run();
  }

  private boolean awaitStart(BooleanSupplier wanted) {
    ProcessTable.poll(
        () -> exited || !wanted.getAsBoolean() || lookForStart().isPresent(), Engine.BRIEF);
    return started.isPresent() && !exited;
  }

  private Optional<Started> lookForStart() {
    long began = System.nanoTime();
    if (started.isEmpty() && !exited && began - nextAskNanos > 0) {
      String[] state = inspect("{{.State.Running}} {{.State.Pid}} {{.Id}}").split(" ", -1);
      if (state[0].equals("true")) {
        long pid = Long.parseLong(state[1]);
        started = Optional.of(new Started(pid, Cgroup.holding(pid, state[2])));
      }
      // On a slow machine, asking too often would delay the start itself.
      long ended = System.nanoTime();
      nextAskNanos = ended + Math.max(ASK_EVERY_NANOS, 4 * (ended - began));
    }
    return started;
  }

  private String inspect(String format) {
    return engine.call("container", "inspect", "--format=" + format, name).output();
  }
}
