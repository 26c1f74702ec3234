package dev.edgewise.node.drivers;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.drivers.image.Engine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The command line on which an engine runs one attempt. */
final class ContainerFlags {
  static final String LABEL = "dev.edgewise.store";

  /** The longest entry of an env file. Docker cannot read very long lines. */
  private static final int MAX_LINE_CHARACTERS = 16_000;

  private static final Pattern NAME = Pattern.compile("[A-Za-z_][\\w.-]*");

  /** Variables that the loader, Go, a shell or an engine act on. */
  private static final Pattern READ_BY_ENGINE =
      Pattern.compile(
          "(?i)(LD_|GLIBC_|MALLOC_|GCONV_|LOCPATH|LANG|LC_|NLSPATH|GO[A-Z]*$|_|BASH|SHELL|ENV$|IFS|PS\\d|DOCKER|CONTAINER"
              + "|PODMAN|BUILDAH|STORAGE_|REGISTR|CNI_|NETAVARK|OCI|RUNC|CRUN|XDG_|DBUS_|SSL_CERT_(FILE|DIR)|SSH_AUTH"
              + "|LISTEN_|NOTIFY_|EDGEWISE_RUN|PATH$|HOME$|TMPDIR|.*_PROXY).*");

  private final Engine engine;
  private final IsolationSettings settings;
  private final List<String> line = new ArrayList<>();

  ContainerFlags(Engine engine, IsolationSettings settings, String name, String store) {
    this.engine = engine;
    this.settings = settings;
    add(engine.program().toString(), "run", "--name=" + name, "--label=" + LABEL + "=" + store);
    add("--pull=never", "--entrypoint=", "--log-driver=none", "--no-healthcheck");
    add("--security-opt=no-new-privileges", "--network=" + (settings.network() ? "host" : "none"));
    if (isPodman()) {
      // Podman would hand the container the node's proxy, with any password in it.
      add("--http-proxy=false");
      // Podman's default is a million of each, which fails if that is above the node's hard limits.
      long files = ProcessTable.ownHardLimit("Max open files");
      long processes =
          Math.min(ProcessTable.ownHardLimit("Max processes"), ProcessTable.highestPid());
      add(
          "--ulimit=nofile=" + files + ":" + files,
          "--ulimit=nproc=" + processes + ":" + processes);
    }
  }

  void workIn(Path directory, String ids) throws IOException {
    // Podman without root maps the container's root to the node's user.
    add("--user=" + (isPodman() && !OwnAccount.isRoot() ? "0:0" : ids));
    add("--volume=" + directory + ":" + Sandbox.WORK + ":Z", "--workdir=" + Sandbox.WORK);
  }

  void beneath(String cgroup) {
    add("--cgroup-manager=cgroupfs", "--cgroups=no-conmon", "--cgroup-parent=" + cgroup);
  }

  void limit(JobSpec job) {
    add("--oom-score-adj=" + settings.oomScore(job));
    if (!settings.level().enforcesLimits()) {
      add("--pids-limit=-1");
      return;
    }
    long memory = requireNonNullElse(job.memory(), settings.memory()).bytes();
    int cpus = Math.min(job.slotsEach(), Runtime.getRuntime().availableProcessors());
    add("--memory=" + memory, "--memory-swap=" + memory, "--cpus=" + cpus);
    add(
        "--pids-limit=" + settings.processes(),
        "--ulimit=fsize=" + (settings.workDir().bytes() + 1));
    // Writes to the container's own file system would take disk that no limit counts.
    add("--read-only", "--tmpfs=/tmp:exec,mode=1777,size=" + settings.scratchBytes(job));
    add("--shm-size=" + settings.scratchBytes(job));
    if (isPodman()) {
      add("--image-volume=ignore", "--read-only-tmpfs=false");
    }
    if (settings.level() == Isolation.SANDBOX) {
      add("--cap-drop=all");
    }
  }

  void use(List<Integer> gpus) {
    if (isPodman()) {
      gpus.forEach(gpu -> add("--device=nvidia.com/gpu=" + gpu));
    } else {
      add("--gpus=\"device=" + DeviceVariables.listed(gpus.stream()) + "\"");
    }
  }

  /**
   * Completes the command line. The values of variables are never arguments, which the process list
   * would show. They go in an env file on the private input. One that is too long for that, or has
   * a line break, is passed through the engine's own environment.
   */
  Launch run(String imageId, Launch command, String marker) throws IOException {
    Map<String, String> ofEngine = Engine.environment();
    StringBuilder file = new StringBuilder("#\n");
    for (Map.Entry<String, String> variable : command.environment().entrySet()) {
      String name = variable.getKey();
      String entry = name + "=" + variable.getValue();
      if (!NAME.matcher(name).matches()) {
        throw new IOException("a container cannot have a variable that is named '" + name + "'");
      } else if (entry.length() <= MAX_LINE_CHARACTERS
          && entry.chars().noneMatch(c -> c == '\n' || c == '\r')) {
        file.append(entry).append('\n');
      } else if (READ_BY_ENGINE.matcher(name).matches() || !name.matches("\\w+")) {
        throw new IOException("in a container, the variable " + name + " must be one short line");
      } else {
        ofEngine.put(name, variable.getValue());
        add("--env=" + name);
      }
    }
    ofEngine.put(RunMarker.VARIABLE, marker);
    add("--env-file=/dev/fd/3");
    line.addAll(engine.flags());
    add("--", imageId);
    line.addAll(command.line());
    return new Launch(line, ofEngine, Path.of("/"), List.of(), file.toString(), false);
  }

  private boolean isPodman() {
    return engine.kind() == Engine.Kind.PODMAN;
  }

  private void add(String... flags) {
    line.addAll(List.of(flags));
  }
}
