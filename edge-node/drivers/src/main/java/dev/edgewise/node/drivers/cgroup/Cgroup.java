package dev.edgewise.node.drivers.cgroup;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.model.run.ResourceUsage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/** A set of processes, in a directory of each hierarchy. All calls block, but briefly. */
public final class Cgroup {
  private static final long CPU_PERIOD_MICROS = 100_000;

  private final Map<Controller, CgroupDirectory> directories;

  /** The directories made for this cgroup. For its other controllers it shares its parent's. */
  private final List<CgroupDirectory> own;

  Cgroup(Map<Controller, CgroupDirectory> directories, Collection<CgroupDirectory> own) {
    this.directories = directories;
    this.own = own.stream().distinct().toList();
  }

  /** Returns the cgroup that another program has made for a process, unless that is gone. */
  public static Optional<Cgroup> holding(long pid, String partOfName) {
    Map<Controller, CgroupDirectory> found = new HashMap<>(Hierarchies.of(pid).byController());
    found.values().removeIf(directory -> !directory.path().toString().contains(partOfName));
    return found.isEmpty() ? Optional.empty() : Optional.of(new Cgroup(found, found.values()));
  }

  /** Makes one beneath it, with directories of its own for the given controllers. */
  Cgroup child(String name, Set<Controller> separate) throws IOException {
    List<CgroupDirectory> parents =
        separate.stream().flatMap(each -> in(each).stream()).distinct().toList();
    Map<Controller, CgroupDirectory> beneath = new EnumMap<>(directories);
    beneath.replaceAll((unused, parent) -> parents.contains(parent) ? parent.child(name) : parent);
    Cgroup child = new Cgroup(beneath, parents.stream().map(each -> each.child(name)).toList());
    if (!child.own.stream().allMatch(CgroupDirectory::make)
        || !beneath.values().stream().allMatch(CgroupDirectory::exists)) {
      child.remove();
      throw new IOException("cannot make the cgroup " + name);
    }
    return child;
  }

  /** Returns a copy that has a directory of its own for one more controller. */
  Cgroup with(Controller controller, CgroupDirectory directory) {
    Map<Controller, CgroupDirectory> changed = new EnumMap<>(directories);
    changed.put(controller, directory);
    return new Cgroup(changed, Stream.concat(own.stream(), Stream.of(directory)).toList());
  }

  Optional<CgroupDirectory> in(Controller controller) {
    return Optional.ofNullable(directories.get(controller));
  }

  /**
   * Returns the files to which a single-threaded process writes 0 to join this cgroup. Moving it
   * from outside would take some 10 ms, as the kernel then waits for an RCU grace period.
   */
  public List<Path> joinFiles() {
    return directories.values().stream()
        .distinct()
        .map(directory -> directory.path().resolve(directory.unified() ? "cgroup.procs" : "tasks"))
        .toList();
  }

  /** Returns the living processes in it and beneath it. */
  public List<Long> members() {
    return in(Controller.FREEZER).filter(own::contains).map(List::of).orElse(own).stream()
        .flatMap(CgroupDirectory::tree)
        .flatMap(directory -> directory.words("cgroup.procs").stream())
        .map(Long::valueOf)
        .filter(pid -> pid > 1) // A process of another PID namespace is listed as 0.
        .distinct()
        .toList();
  }

  public void setFrozen(boolean frozen) {
    in(Controller.FREEZER)
        .ifPresent(
            at -> {
              if (at.unified()) {
                at.tryWrite("cgroup.freeze", frozen ? 1 : 0);
              } else {
                // A frozen child of version 1 stays so when its parent is thawed.
                at.tree()
                    .forEach(each -> each.tryWrite("freezer.state", frozen ? "FROZEN" : "THAWED"));
              }
            });
  }

  public boolean isFrozen() {
    return in(Controller.FREEZER)
        .filter(
            at ->
                at.words("freezer.state").contains("FROZEN")
                    || at.number("cgroup.events", "frozen").orElse(0L) > 0)
        .isPresent();
  }

  /** Kills every member, also those that are forking. The argument kills one process. */
  public void kill(LongConsumer killOne) {
    if (in(Controller.FREEZER)
        .filter(at -> at.unified() && at.tryWrite("cgroup.kill", 1))
        .isEmpty()) {
      setFrozen(true);
      members().forEach(killOne::accept);
      setFrozen(false);
    }
  }

  /** Sets the most memory for all members together. They get no swap beyond it. */
  public void limitMemory(long bytes) throws IOException {
    CgroupDirectory at = in(Controller.MEMORY).orElseThrow();
    if (at.unified()) {
      at.write("memory.max", bytes);
      at.tryWrite("memory.swap.max", 0);
    } else {
      at.write("memory.limit_in_bytes", bytes);
      if (!at.tryWrite("memory.memsw.limit_in_bytes", bytes)) {
        at.write("memory.swappiness", 0);
      }
    }
  }

  public void limitCpus(int cpus) throws IOException {
    CgroupDirectory at = in(Controller.CPU).orElseThrow();
    long quota = cpus * CPU_PERIOD_MICROS;
    if (at.unified()) {
      at.write("cpu.max", quota + " " + CPU_PERIOD_MICROS);
    } else if (cpus <= Runtime.getRuntime().availableProcessors()) {
      // Version 1 refuses a quota above an ancestor's, which then limits the members anyway.
      try {
        at.write("cpu.cfs_quota_us", quota);
      } catch (IOException e) {
        if (cpus < Runtime.getRuntime().availableProcessors()) {
          throw e;
        }
      }
    }
  }

  /** Sets the most processes, among which the kernel counts threads. */
  public void limitProcesses(int most) throws IOException {
    in(Controller.PIDS).orElseThrow().write("pids.max", most);
  }

  /** Returns the members' processor time, and their peak memory or else what they hold now. */
  public ResourceUsage usage() {
    Optional<Long> nanos =
        ownIn(Controller.CPUACCT)
            .flatMap(
                at ->
                    at.unified()
                        ? at.number("cpu.stat", "usage_usec").map(micros -> 1_000 * micros)
                        : at.number("cpuacct.usage"));
    Optional<Long> bytes =
        ownIn(Controller.MEMORY)
            .flatMap(
                at ->
                    at.unified()
                        ? at.number("memory.peak").or(() -> at.number("memory.current"))
                        : at.number("memory.max_usage_in_bytes"));
    return new ResourceUsage(
        nanos.map(time -> Durations.ofMicros(time / 1_000)).orElse(null),
        bytes.map(ByteSize::new).orElse(null));
  }

  /** Returns how long the members were held up, which only version 2 counts. */
  public Optional<ResourceUsage.Pressure> pressure() {
    return ownIn(Controller.CPUACCT)
        .filter(CgroupDirectory::unified)
        .flatMap(
            at ->
                at.stalled("io.pressure", "some")
                    .map(
                        disk ->
                            new ResourceUsage.Pressure(
                                at.stalled("cpu.pressure", "full").orElse(Duration.ZERO), disk)));
  }

  /** Returns whether the kernel has killed a member for lack of memory. */
  public boolean ranOutOfMemory() {
    return ownIn(Controller.MEMORY)
            .flatMap(
                at -> at.number(at.unified() ? "memory.events" : "memory.oom_control", "oom_kill"))
            .orElse(0L)
        > 0;
  }

  /** Returns whether the kernel has refused a member a new process or thread. */
  public boolean ranOutOfProcesses() {
    return ownIn(Controller.PIDS).flatMap(at -> at.number("pids.events", "max")).orElse(0L) > 0;
  }

  /** Returns the most processes and threads that it has had; kernels before 6.1 do not say. */
  public Optional<Long> peakProcesses() {
    return ownIn(Controller.PIDS).flatMap(at -> at.number("pids.peak"));
  }

  /** Returns whether it is gone, which it cannot be while it has members. */
  public boolean remove() {
    return own.stream().filter(directory -> !directory.remove()).toList().isEmpty();
  }

  private Optional<CgroupDirectory> ownIn(Controller controller) {
    return in(controller).filter(own::contains);
  }
}
