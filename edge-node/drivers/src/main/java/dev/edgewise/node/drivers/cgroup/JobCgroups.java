package dev.edgewise.node.drivers.cgroup;

import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The cgroup of all of one node's attempts, in which each gets its own. All calls block. */
public final class JobCgroups implements AutoCloseable {
  private static final Set<Controller> FOR_ACCOUNTING =
      EnumSet.of(Controller.FREEZER, Controller.CPUACCT, Controller.MEMORY);
  private static final Set<Controller> FOR_LIMITS = EnumSet.allOf(Controller.class);

  /** The leaf for a container engine's own programs. Version 2 allows processes only in leaves. */
  private static final String ENGINE = "engine";

  private final ProcessCgroup process;
  private final String store;
  private final Set<Controller> perAttempt;
  private final Cgroup all;

  private JobCgroups(ProcessCgroup process, String store, boolean limits) throws IOException {
    this.process = process;
    this.store = store;
    perAttempt = limits ? FOR_LIMITS : FOR_ACCOUNTING;
    Map<Controller, CgroupDirectory> usable = new HashMap<>(process.usable());
    List<Controller> missing =
        (limits ? FOR_LIMITS : Set.of(Controller.FREEZER))
            .stream().filter(needed -> !usable.containsKey(needed)).toList();
    if (!missing.isEmpty()) {
      throw new IOException(
          "this process cannot use the cgroup controllers %s%s"
              .formatted(
                  missing.stream().map(Controller::label).collect(Collectors.joining(", ")),
                  process
                      .startedIn(missing.get(0))
                      .map(path -> " in " + path)
                      .orElse(", as none is mounted")));
    }
    if (!limits) {
      usable.remove(Controller.PIDS);
    }
    all = new Cgroup(usable, List.of()).child(store, FOR_LIMITS);
    perAttempt.forEach(controller -> delegate(all, controller));
    all.in(Controller.CPU).ifPresent(JobCgroups::yieldToTheNode);
  }

  /** The exception says what is missing. With limits, every controller must be there. */
  public static JobCgroups open(String store, boolean limits) throws IOException {
    ProcessCgroup process = ProcessCgroup.acquire();
    try {
      return new JobCgroups(process, store, limits);
    } catch (IOException | RuntimeException e) {
      ProcessCgroup.release();
      throw e;
    }
  }

  private static void delegate(Cgroup parent, Controller controller) {
    parent
        .in(controller)
        .filter(directory -> directory.unified() && !controller.isBuiltIn())
        .ifPresent(at -> at.tryWrite("cgroup.subtree_control", "+" + controller.label()));
  }

  // Jobs get a tenth of the node's CPU weight. With cpu.idle they would starve while it is busy.
  private static void yieldToTheNode(CgroupDirectory jobs) {
    jobs.tryWrite(jobs.unified() ? "cpu.weight" : "cpu.shares", jobs.unified() ? 10 : 102);
  }

  /** Sets the most memory for all attempts together. */
  public void limitMemory(long bytes) throws IOException {
    all.limitMemory(bytes);
  }

  public Cgroup forAttempt(String run) throws IOException {
    return all.child(run, perAttempt);
  }

  /**
   * Returns a parent for a container's cgroup. It still has the usage after the engine removes
   * that.
   */
  public Cgroup forContainer(String name) throws IOException {
    if (isUnified()) {
      return forAttempt(name);
    }
    // When both versions are mounted, runc resolves a relative name from the root of version 2.
    Optional<CgroupDirectory> top = process.atStart().unifiedRoot();
    Cgroup ofVersion1 =
        all.child(name, top.isEmpty() ? perAttempt : Set.of(Controller.MEMORY, Controller.PIDS));
    return top.map(root -> ofVersion1.with(Controller.CPUACCT, root.child(name)))
        .orElse(ofVersion1);
  }

  /** Returns where a container engine's own programs are to run. */
  public Cgroup forEngine() throws IOException {
    return all.child(ENGINE, isUnified() ? FOR_LIMITS : Set.of());
  }

  /**
   * Names an attempt's cgroup to an engine that runs in {@link #forEngine}. The hierarchies of
   * version 1 have no path in common, so there it is relative.
   */
  public String asParentOfContainer(String run) {
    return isUnified()
        ? "/"
            + Path.of("/sys/fs/cgroup")
                .relativize(all.in(Controller.FREEZER).orElseThrow().path())
                .resolve(run)
        : run;
  }

  /** Removes the parents of containers, also where only an engine has made them. */
  public void removeParentsOfContainers(Predicate<String> named) {
    Stream.concat(
            Stream.concat(
                process.atStart().all().stream(), process.atStart().unifiedRoot().stream()),
            Stream.of(Controller.values()).flatMap(controller -> all.in(controller).stream()))
        .distinct()
        .flatMap(directory -> directory.children().stream())
        .filter(child -> named.test(child.path().getFileName().toString()))
        .forEach(CgroupDirectory::remove);
  }

  /**
   * Returns whether all controllers are of version 2, and not only the freezer and the accounting.
   */
  public boolean isUnified() {
    return process.startedIn(Controller.MEMORY).equals(process.startedIn(Controller.FREEZER));
  }

  /**
   * Calls {@code end} for each cgroup that may hold this node's processes, and then removes the
   * empty ones.
   */
  public void clearLeftovers(Consumer<Cgroup> end) {
    process.madeFor(store).forEach(end);
    for (Controller controller : Controller.values()) {
      all.in(controller)
          .ifPresent(directory -> directory.children().forEach(CgroupDirectory::remove));
    }
    process.removeAbandoned();
  }

  @Override
  public void close() {
    all.remove();
    ProcessCgroup.release();
  }
}
