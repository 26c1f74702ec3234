package dev.edgewise.node.drivers;

import dev.edgewise.api.JobSpec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Shows a command, through bubblewrap, the system to read and its own directory to write. */
final class Sandbox {
  /** Where a command finds its working directory, here and in a container. */
  static final String WORK = "/work";

  private static final List<String> SYSTEM =
      List.of(
          "/usr",
          "/bin",
          "/sbin",
          "/lib",
          "/lib32",
          "/lib64",
          "/etc",
          "/opt",
          "/sys/devices/system");
  private static final List<String> FOR_GPUS =
      List.of("/sys/bus", "/sys/class", "/sys/dev", "/sys/devices", "/sys/module");
  private static final Path RESOLVER = Path.of("/etc/resolv.conf");

  private final Path bubblewrap;
  private final IsolationSettings settings;
  private final GpuDevices devices;
  private final List<String> mounts = new ArrayList<>();

  /** For each path that the sandbox shows, the real path on the machine. */
  private final Map<Path, Path> shown = new LinkedHashMap<>();

  /** The exception says what is missing. */
  Sandbox(IsolationSettings settings, GpuDevices devices) throws IOException {
    this.settings = settings;
    this.devices = devices;
    bubblewrap =
        Programs.ofNode("bwrap")
            .orElseThrow(
                () -> new IOException("there is no bwrap; install bubblewrap 0.8 or later"));
    for (String name : SYSTEM) {
      Path path = Path.of(name);
      if (Files.exists(path)
          && path.toRealPath().startsWith("/usr")
          && Files.isSymbolicLink(path)) {
        mounts.addAll(List.of("--symlink", Files.readSymbolicLink(path).toString(), name));
        shown.put(path, path.toRealPath());
      } else if (Files.exists(path)) {
        show(path);
      }
    }
    for (Path path : settings.sharedPaths()) {
      if (!Files.exists(path)) {
        throw new IOException("sandbox.paths names " + path + ", which does not exist");
      }
      show(path);
    }
    if (settings.network() && Files.exists(RESOLVER) && !isShown(RESOLVER.toRealPath())) {
      mounts.addAll(
          List.of(
              "--ro-bind-try", RESOLVER.toRealPath().toString(), RESOLVER.toRealPath().toString()));
    }
  }

  private void show(Path path) throws IOException {
    mounts.addAll(
        List.of(
            path.startsWith("/dev") ? "--dev-bind-try" : "--ro-bind",
            path.toString(),
            path.toString()));
    shown.put(path, path.toRealPath());
  }

  boolean isShown(Path path) {
    return shown.keySet().stream().anyMatch(path.normalize()::startsWith);
  }

  /**
   * Wraps a launch.
   *
   * @param allWorkDirs holds the directories of other jobs
   */
  Launch around(Launch launch, JobSpec job, List<Integer> gpus, Path allWorkDirs)
      throws IOException {
    // Without --disable-userns, a command could mount its own cgroup and lift its limits.
    List<String> options =
        new ArrayList<>(
            List.of("--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent"));
    if (settings.network()) {
      options.add("--share-net");
    }
    options.addAll(List.of("--proc", "/proc", "--dev", "/dev"));
    String scratch = Long.toString(settings.scratchBytes(job));
    options.addAll(
        List.of("--size", scratch, "--tmpfs", "/tmp", "--size", scratch, "--tmpfs", "/dev/shm"));
    options.addAll(mounts);
    Map<String, String> variables = new HashMap<>(launch.environment());
    addGpus(gpus, options, variables);
    for (Path path : settings.privatePaths()) {
      hide(path, options);
    }
    hide(allWorkDirs, options);
    options.addAll(List.of("--bind", launch.directory().toString(), WORK, "--chdir", WORK));
    options.addAll(List.of("--remount-ro", "/dev", "--remount-ro", "/", "--clearenv"));
    variables.forEach((name, value) -> options.addAll(List.of("--setenv", name, value)));
    return launch.configuredThrough(
        List.of(bubblewrap.toString(), "--args", "3", "--"), String.join("\0", options) + "\0");
  }

  private void addGpus(List<Integer> gpus, List<String> options, Map<String, String> variables) {
    List<Path> files = gpus.stream().flatMap(gpu -> devices.of(gpu).stream()).toList();
    if (!files.isEmpty()) {
      FOR_GPUS.forEach(path -> options.addAll(List.of("--ro-bind-try", path, path)));
      Stream.concat(devices.shared().stream(), files.stream())
          .forEach(file -> options.addAll(List.of("--dev-bind", file.toString(), file.toString())));
      DeviceVariables.renumber(variables, gpus);
    }
  }

  /** Covers a file or directory wherever it would show. It may have appeared since the last job. */
  private void hide(Path path, List<String> options) throws IOException {
    if (!Files.exists(path)) {
      return;
    }
    Path real = path.toRealPath();
    shown.forEach(
        (inside, outside) -> {
          if (real.startsWith(outside)) {
            Path covered = outermostClosed(outside, real);
            String target = inside.resolve(outside.relativize(covered)).toString();
            options.addAll(
                Files.isDirectory(covered)
                    ? List.of("--size", "4096", "--tmpfs", target)
                    : List.of("--ro-bind", "/dev/null", target));
          }
        });
  }

  // Bubblewrap cannot mount inside a directory that the job's user may not enter.
  private static Path outermostClosed(Path top, Path path) {
    Path closed = path;
    for (Path above = path.getParent();
        above != null && above.startsWith(top) && !above.equals(top);
        above = above.getParent()) {
      try {
        closed =
            Files.getPosixFilePermissions(above).contains(PosixFilePermission.OTHERS_EXECUTE)
                ? closed
                : above;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return closed;
  }
}
