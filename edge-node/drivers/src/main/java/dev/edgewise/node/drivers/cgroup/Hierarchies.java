package dev.edgewise.node.drivers.cgroup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds a process's cgroups among the mounts. */
final class Hierarchies {

  private final List<String> mounts;
  private final List<String> memberships;

  /** Takes the lines of {@code mountinfo} and of a process's {@code cgroup}. */
  Hierarchies(List<String> mounts, List<String> memberships) {
    this.mounts = mounts;
    this.memberships = memberships;
  }

  static Hierarchies of(long pid) {
    try {
      return new Hierarchies(
          Files.readAllLines(Path.of("/proc/self/mountinfo"), ISO_8859_1),
          Files.readAllLines(Path.of("/proc/" + pid + "/cgroup"), ISO_8859_1));
    } catch (IOException goneOrNotLinux) {
      return new Hierarchies(List.of(), List.of());
    }
  }

  /** Returns the top of the hierarchy of version 2, if that is mounted. */
  Optional<CgroupDirectory> unifiedRoot() {
    return new Hierarchies(mounts, List.of("0::/")).find("");
  }

  /** Returns its cgroup in every hierarchy, also in those of no use here. */
  List<CgroupDirectory> all() {
    return memberships.stream().flatMap(line -> find(line.split("[:,]", 3)[1]).stream()).toList();
  }

  /**
   * Returns the process's cgroup for each controller, also one that version 2 has yet to enable.
   * The freezer of version 2 is preferred, since only that lets a frozen process be killed.
   */
  Map<Controller, CgroupDirectory> byController() {
    Optional<CgroupDirectory> unified = find("");
    Map<Controller, CgroupDirectory> found = new EnumMap<>(Controller.class);
    for (Controller controller : Controller.values()) {
      Optional<CgroupDirectory> legacy = find(controller.label());
      (controller.isBuiltIn() ? unified.or(() -> legacy) : legacy.or(() -> unified))
          .ifPresent(directory -> found.put(controller, directory));
    }
    return found;
  }

  // A membership is "id:controllers:path", with no controllers for version 2. A mount is
  // "id parent device root point ... - type source options".
  private Optional<CgroupDirectory> find(String controller) {
    boolean unified = controller.isEmpty();
    return memberships.stream()
        .map(line -> line.split(":", 3))
        .filter(fields -> lists(fields[1], controller))
        .map(fields -> Path.of(fields[2]))
        .filter(cgroup -> !cgroup.startsWith("/.."))
        .flatMap(
            cgroup ->
                mounts.stream()
                    .map(line -> line.split(" ", -1))
                    .filter(mount -> mount[mount.length - 3].equals(unified ? "cgroup2" : "cgroup"))
                    .filter(mount -> unified || lists(mount[mount.length - 1], controller))
                    .filter(mount -> cgroup.startsWith(mount[3]))
                    .map(mount -> Path.of(mount[4]).resolve(Path.of(mount[3]).relativize(cgroup))))
        .findFirst()
        .map(path -> new CgroupDirectory(path, unified));
  }

  private static boolean lists(String names, String name) {
    return List.of(names.split(",", -1)).contains(name);
  }
}
