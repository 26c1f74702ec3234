package dev.edgewise.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A cgroup beneath the test's own in each hierarchy, which a program is shown as the root. Nomad
 * makes its cgroups at the root, and leaves them there.
 */
final class OwnCgroups implements AutoCloseable {
  /** Each hierarchy's mount point, and the cgroup that was made in it. */
  private final Map<Path, Path> made = new LinkedHashMap<>();

  OwnCgroups() throws IOException {
    String name = "edgewise-test-" + UUID.randomUUID();
    List<String> own = Files.readAllLines(Path.of("/proc/self/cgroup"));
    for (String line : Files.readAllLines(Path.of("/proc/self/mounts"))) {
      String[] mount = line.split(" ", -1);
      if (mount[2].startsWith("cgroup")) {
        List<String> options =
            mount[2].equals("cgroup2") ? List.of("") : List.of(mount[3].split(",", -1));
        String path =
            own.stream()
                .map(entry -> entry.split(":", 3))
                .filter(entry -> options.contains(entry[1].split(",", -1)[0]))
                .findFirst()
                .orElseThrow()[2];
        Path parent = Path.of(mount[1] + path);
        Path child = Files.createDirectory(parent.resolve(name));
        made.put(Path.of(mount[1]), child);
        // A new cpuset of version 1 starts empty.
        if (options.contains("cpuset")) {
          for (String file : List.of("cpuset.cpus", "cpuset.mems")) {
            Files.writeString(child.resolve(file), Files.readString(parent.resolve(file)));
          }
        }
      }
    }
  }

  /** Returns the words that run a command with these cgroups, and with mounts of its own. */
  List<String> prefix() {
    String mounts =
        made.entrySet().stream()
            .map(each -> "mount --bind '%s' '%s'; ".formatted(each.getValue(), each.getKey()))
            .collect(Collectors.joining());
    return List.of("unshare", "--mount", "sh", "-ec", mounts + "exec \"$0\" \"$@\"");
  }

  /**
   * Returns the words that run a command in these cgroups as a user who owns them, as systemd's
   * Delegate does.
   */
  List<String> delegatedTo(String user) {
    String steps =
        made.values().stream()
            .map(each -> "chown -R %s '%s'; echo $$ >'%2$s/cgroup.procs'; ".formatted(user, each))
            .collect(Collectors.joining());
    return List.of(
        "sh",
        "-ec",
        steps
            + "exec setpriv --reuid=%s --regid=$(id -g %1$s) --clear-groups \"$0\" \"$@\""
                .formatted(user));
  }

  /** Returns the cgroups that programs have made beneath these. */
  List<Path> beneath() throws IOException {
    List<Path> found = new ArrayList<>();
    for (Path cgroup : made.values()) {
      try (Stream<Path> tree = Files.walk(cgroup)) {
        tree.filter(Files::isDirectory).skip(1).forEach(found::add);
      }
    }
    return found;
  }

  /** Call it once their processes have been killed. */
  @Override
  public void close() {
    for (Path cgroup : made.values()) {
      Installation.patiently()
          .pollDelay(Duration.ZERO)
          .ignoreExceptions()
          .untilAsserted(() -> remove(cgroup));
    }
  }

  private static void remove(Path cgroup) throws IOException {
    try (Stream<Path> tree = Files.walk(cgroup)) {
      for (Path directory :
          tree.filter(Files::isDirectory).sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(directory);
      }
    }
  }
}
