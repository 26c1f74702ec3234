package dev.edgewise.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;

/** Scripts that start the product as other machines would. They need root. */
final class Launchers implements AutoCloseable {
  private static final Path CGROUPS = Path.of("/sys/fs/cgroup");

  private final Path scratch = Files.createTempDirectory("edgewise-benchmark");
  private final List<Path> made = new ArrayList<>(List.of(scratch));

  Launchers() throws IOException {}

  Path withoutCgroups() throws IOException {
    return script(
        "exec unshare --mount sh -ec 'umount -R -l %s; exec \"$0\" \"$@\"'".formatted(CGROUPS));
  }

  /**
   * Like the shipped unit, it runs the node as another user than root, in cgroups of that user's.
   */
  Path asNobody() throws IOException {
    StringBuilder steps = new StringBuilder("chmod o+x ..; chown -R nobody .; ");
    for (String line : Files.readAllLines(Path.of("/proc/self/cgroup"))) {
      String[] entry = line.split(":", 3);
      String mount =
          entry[1].isEmpty() && Files.exists(CGROUPS.resolve("unified")) ? "unified" : entry[1];
      if (mount.matches("|unified|cpu(,.*)?|memory|pids")) {
        Path cgroup =
            Files.createDirectory(
                Path.of(CGROUPS.toString(), mount, entry[2]).resolve(scratch.getFileName()));
        made.add(cgroup);
        steps.append("chown -R nobody '%s'; echo $$ >'%1$s/cgroup.procs'; ".formatted(cgroup));
      }
    }
    return script(steps + "exec setpriv --reuid=nobody --regid=$(id -g nobody) --clear-groups");
  }

  private Path script(String start) throws IOException {
    Path file = Files.createTempFile(scratch, "edgewise", "");
    made.add(file);
    Files.writeString(file, "#!/bin/sh\n%s '%s' \"$@\"\n".formatted(start, Product.LAUNCHER));
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }

  @Override
  public void close() throws IOException {
    for (int last = made.size() - 1; last >= 0; last--) {
      Files.delete(made.get(last));
    }
  }
}
