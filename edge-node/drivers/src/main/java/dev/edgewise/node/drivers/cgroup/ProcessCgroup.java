package dev.edgewise.node.drivers.cgroup;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The cgroups of this process, which all its nodes share. All calls block. */
final class ProcessCgroup {
  /*
   * Beneath the cgroup in which the process was started, in each hierarchy:
   *
   *   edgewise-NAMESPACE-PID/node         the process itself
   *   edgewise-NAMESPACE-PID/STORE/RUN    a node's attempts
   *
   * The process moves to a leaf for two reasons. Version 2 gives controllers only to the children of
   * a cgroup that holds no process. And a weight counts among siblings, so the jobs can yield to the
   * node without yielding to every other program.
   */

  private static final String PROCESSES = "cgroup.procs";
  private static final String DELEGATED = "cgroup.subtree_control";
  private static final int SHARES_OF_A_THREAD = 1_024;
  private static final long PID = ProcessHandle.current().pid();
  private static final Pattern NAME = Pattern.compile("edgewise-(\\d*)-(\\d{1,9})");

  private static @Nullable ProcessCgroup open;

  private final String namespace = pidNamespace();
  private final String name = "edgewise-" + namespace + "-" + PID;
  private final Hierarchies atStart = Hierarchies.of(PID);
  private final Map<Controller, CgroupDirectory> started = atStart.byController();
  private final Map<Controller, CgroupDirectory> usable = new EnumMap<>(Controller.class);
  private final List<Controller> enabledHere = new ArrayList<>();
  private final List<CgroupDirectory> vacated = new ArrayList<>();
  private int users;

  private ProcessCgroup() {
    started.forEach(
        (controller, directory) -> {
          if (directory.child(name).make()
              && (!directory.unified()
                  || controller.isBuiltIn()
                  || enable(controller, directory))) {
            usable.put(controller, directory.child(name));
          }
        });
    CgroupDirectory cpu = usable.get(Controller.CPU);
    if (cpu != null && !cpu.unified() && moveToLeaf(requireNonNull(started.get(Controller.CPU)))) {
      // Before the move, each of the process's threads had that weight by itself.
      cpu.tryWrite("cpu.shares", SHARES_OF_A_THREAD * Runtime.getRuntime().availableProcessors());
    }
  }

  /** Each call must be paired with one of {@link #release}. */
  static synchronized ProcessCgroup acquire() {
    if (open == null) {
      open = new ProcessCgroup();
    }
    open.users++;
    return open;
  }

  static synchronized void release() {
    if (open != null && --open.users == 0) {
      open.undo();
      open = null;
    }
  }

  /** Returns the directories in which nodes may make theirs. */
  Map<Controller, CgroupDirectory> usable() {
    return usable;
  }

  /** Returns where the process was started, for an operator to look. */
  Optional<Path> startedIn(Controller controller) {
    return Optional.ofNullable(started.get(controller)).map(CgroupDirectory::path);
  }

  /** Returns its cgroups as they were when it started. */
  Hierarchies atStart() {
    return atStart;
  }

  /** Returns what any process that was started here has made for a node's attempts. */
  List<Cgroup> madeFor(String store) {
    List<Cgroup> found = new ArrayList<>();
    for (String process : processNames()) {
      Map<Controller, CgroupDirectory> jobs = new HashMap<>(started);
      jobs.replaceAll((unused, directory) -> directory.child(process).child(store));
      jobs.values().removeIf(directory -> !directory.exists());
      if (!jobs.isEmpty()) {
        found.add(new Cgroup(jobs, jobs.values()));
      }
    }
    return found;
  }

  /** Removes the empty cgroups of processes that were killed. */
  void removeAbandoned() {
    for (String process : processNames()) {
      Matcher parts = NAME.matcher(process);
      if (parts.matches()
          && parts.group(1).equals(namespace)
          && ProcessHandle.of(Long.parseLong(parts.group(2))).isEmpty()) {
        Set.copyOf(started.values()).forEach(directory -> directory.child(process).remove());
      }
    }
  }

  private List<String> processNames() {
    return started.values().stream()
        .distinct()
        .flatMap(directory -> directory.children().stream())
        .map(child -> child.path().getFileName().toString())
        .filter(NAME.asMatchPredicate())
        .distinct()
        .toList();
  }

  private boolean enable(Controller controller, CgroupDirectory directory) {
    boolean isRoot = !directory.has("cgroup.type");
    boolean isAlone = directory.words(PROCESSES).stream().allMatch(Long.toString(PID)::equals);
    if (!directory.words("cgroup.controllers").contains(controller.label())
        || !(isRoot || isAlone)
        || !moveToLeaf(directory)) {
      return false;
    }
    if (!directory.words(DELEGATED).contains(controller.label())
        && directory.tryWrite(DELEGATED, "+" + controller.label())
        && !isRoot) {
      enabledHere.add(controller);
    }
    return directory.child(name).tryWrite(DELEGATED, "+" + controller.label());
  }

  private boolean moveToLeaf(CgroupDirectory directory) {
    CgroupDirectory leaf = directory.child(name).child("node");
    if (!vacated.contains(directory) && leaf.make() && leaf.tryWrite(PROCESSES, PID)) {
      vacated.add(directory);
    }
    return vacated.contains(directory);
  }

  private void undo() {
    for (Controller controller : enabledHere) {
      CgroupDirectory directory = requireNonNull(started.get(controller));
      directory.child(name).tryWrite(DELEGATED, "-" + controller.label());
      directory.tryWrite(DELEGATED, "-" + controller.label());
    }
    for (CgroupDirectory directory : vacated) {
      // Children that outlive this process move back too, such as the nodes of a local cloud.
      CgroupDirectory leaf = directory.child(name).child("node");
      leaf.words(PROCESSES).forEach(pid -> directory.tryWrite(PROCESSES, pid));
    }
    Set.copyOf(started.values()).forEach(directory -> directory.child(name).remove());
  }

  // A pid means nothing in another namespace, whose processes may share these cgroups.
  private static String pidNamespace() {
    try {
      return Files.readSymbolicLink(Path.of("/proc/self/ns/pid")).toString().replaceAll("\\D", "");
    } catch (IOException noNamespaces) {
      return "";
    }
  }
}
