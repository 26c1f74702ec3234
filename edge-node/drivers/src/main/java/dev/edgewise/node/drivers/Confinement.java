package dev.edgewise.node.drivers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.ImageName;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.drivers.cgroup.Cgroup;
import dev.edgewise.node.drivers.cgroup.JobCgroups;
import dev.edgewise.node.drivers.image.Engine;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.support.StartupException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts commands as the right user, and within what the node's isolation asks. All calls block.
 */
public final class Confinement implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Confinement.class);
  private static final int ULIMIT_BLOCK_BYTES = 512;

  /** Root could read the node's files through any mount, so a sandbox never runs as root. */
  private static final String USER_OF_A_SANDBOX = "nobody";

  private static final String DELEGATION_ADVICE =
      "Run the node alone in a cgroup that it may divide: with the shipped unit, or under"
          + " 'systemd-run --user --scope -p Delegate=yes'";

  private final LocalDriver.Settings node;
  private final IsolationSettings settings;
  private final Account account;
  private final Optional<JobCgroups> cgroups;
  private final Optional<Sandbox> sandbox;
  private final Optional<Containers> containers;
  private final FreeDiskGuard freeDisk;

  private Confinement(
      LocalDriver.Settings node,
      IsolationSettings settings,
      Account account,
      Optional<JobCgroups> cgroups,
      Optional<Engine> engine)
      throws IOException {
    this.node = node;
    this.settings = settings;
    this.account = account;
    this.cgroups = cgroups;
    freeDisk = new FreeDiskGuard(account.workDir(), settings.minFreeDisk());
    sandbox =
        settings.level() == Isolation.SANDBOX
            ? Optional.of(new Sandbox(settings, new GpuDevices(Path.of("/"))))
            : Optional.empty();
    containers = engine.map(present -> new Containers(present, node, settings, cgroups));
  }

  /**
   * Runs a trial command, and throws a {@link StartupException} that says what is missing unless
   * the machine can give the level.
   */
  public static Confinement open(
      LocalDriver.Settings node, IsolationSettings settings, Optional<Engine> engine) {
    try {
      Account account = accountFor(node, settings.level());
      try {
        return withCgroups(node, settings, account, engine);
      } catch (IOException e) {
        if (settings.level().enforcesLimits()) {
          throw e;
        }
        LOG.debug("Jobs get no cgroups: {}", e.getMessage());
        return new Confinement(node, settings, account, Optional.empty(), engine);
      }
    } catch (IOException e) {
      throw new StartupException(
          "cannot give the isolation '%s': %s".formatted(settings.level().label(), e.getMessage()),
          e);
    }
  }

  private static Account accountFor(LocalDriver.Settings node, Isolation level) throws IOException {
    String user = node.runAs();
    if (user == null
        && level == Isolation.SANDBOX
        && SetsidChild.isSupported()
        && OwnAccount.isRoot()) {
      user = USER_OF_A_SANDBOX;
    }
    return user == null ? new OwnAccount(node.workDir()) : OtherAccount.open(user, node);
  }

  private static Confinement withCgroups(
      LocalDriver.Settings node,
      IsolationSettings settings,
      Account account,
      Optional<Engine> engine)
      throws IOException {
    if (!SetsidChild.isSupported()) {
      throw new IOException("that needs Linux with setsid");
    }
    JobCgroups cgroups;
    try {
      cgroups = JobCgroups.open(node.storeId(), settings.level().enforcesLimits());
    } catch (IOException e) {
      throw new IOException(e.getMessage() + ". " + DELEGATION_ADVICE, e);
    }
    try {
      if (settings.level().enforcesLimits()) {
        cgroups.limitMemory(settings.memory().bytes());
      }
      Confinement confinement =
          new Confinement(node, settings, account, Optional.of(cgroups), engine);
      confinement.runTrial();
      return confinement;
    } catch (IOException | RuntimeException e) {
      cgroups.close();
      throw e;
    }
  }

  private void runTrial() throws IOException {
    JobSpec job =
        JobSpec.command("/bin/sh", "-c", "test \"$TRIAL\" = yes").env("TRIAL", "yes").build();
    Assignment trial = new Assignment(new RunId("trial", 0, 0), "", job, 1);
    Path directory = account.newDirectory(trial.run());
    account.handOver(directory);
    try {
      Map<String, String> variables =
          Map.of("TRIAL", "yes", RunMarker.VARIABLE, RunMarker.value(node.storeId(), trial.run()));
      RunningCommand command = start(trial, variables, directory);
      try (InputStream output = command.output()) {
        String said = new String(output.readAllBytes(), UTF_8).strip();
        if (!command.awaitExit().equals(new Driver.Exited(0))) {
          throw new IOException(
              "a trial command failed: "
                  + said
                  + (sandbox.isEmpty()
                      ? ""
                      : ". The sandbox needs bubblewrap 0.8 or later, and user namespaces for users other than root"));
        }
      } finally {
        command.remove();
      }
    } finally {
      account.remove(directory);
    }
  }

  /** Returns whether attempts get cgroups, which at the level {@code basic} they may not. */
  public boolean hasCgroups() {
    return cgroups.isPresent();
  }

  /** Says why an engine could not keep this node's limits, if so. */
  public Optional<String> objection(Engine engine) throws IOException {
    boolean ignoresLimits =
        engine.kind() == Engine.Kind.PODMAN
            && !OwnAccount.isRoot()
            && cgroups.filter(JobCgroups::isUnified).isEmpty();
    return settings.level().enforcesLimits() && ignoresLimits
        ? Optional.of("Podman without root keeps no limits on cgroup v1")
        : Optional.empty();
  }

  /** Returns whether a command finds its directory at {@link Sandbox#WORK}. */
  boolean movesDirectoryOf(JobSpec job) {
    return job.handler() == null && (sandbox.isPresent() || job.image() != null);
  }

  boolean sharesNetworkWith(JobSpec job) {
    return settings.network() || !movesDirectoryOf(job);
  }

  Account account() {
    return account;
  }

  /** Returns the variables of the node's that a command may inherit. */
  Map<String, String> inheritable(JobSpec job) {
    if (job.image() != null) {
      return Map.of();
    }
    Map<String, String> variables = new HashMap<>(account.nodeEnvironment());
    if (sandbox.isPresent()) {
      variables.putAll(Map.of("HOME", "/tmp", "TMPDIR", "/tmp"));
    }
    return variables;
  }

  /** Returns true if a command's program does not exist, and its job may be told so. */
  boolean lacksProgram(JobSpec job, Map<String, String> environment, Path directory) {
    String program = job.command().get(0);
    // The node must not tell another user's job what exists in places that the job chooses.
    boolean mayLook =
        account instanceof OwnAccount
            || sandbox.isPresent()
            || (!program.contains("/") && !job.env().containsKey("PATH"));
    return job.image() == null
        && mayLook
        && Programs.candidates(program, environment)
            .flatMap(file -> hostPathOf(file, directory).stream())
            .noneMatch(File::exists);
  }

  /** Returns where the node finds a file that a command names, if the command can see it. */
  private Optional<File> hostPathOf(File file, Path directory) {
    if (sandbox.isEmpty()) {
      return Optional.of(file.isAbsolute() ? file : new File(directory.toFile(), file.getPath()));
    }
    Path work = Path.of(Sandbox.WORK);
    Path inside = work.resolve(file.getPath()).normalize();
    return (inside.startsWith(work)
            ? Optional.of(directory.resolve(work.relativize(inside)))
            : Optional.of(inside).filter(sandbox.get()::isShown))
        .map(Path::toFile);
  }

  /** Starts a command, and has it watched. */
  Supervision supervise(
      Assignment assignment,
      Map<String, String> environment,
      Workspaces.Directory directory,
      Threads threads)
      throws IOException {
    Path path = directory.path();
    if (!settings.level().enforcesLimits()) {
      return new Supervision(start(assignment, environment, path), null, threads);
    }
    LimitWatch.Baseline before = LimitWatch.Baseline.of(path);
    RunningCommand command = start(assignment, environment, path);
    LimitWatch watch = new LimitWatch(settings, assignment.spec(), path, before, command, freeDisk);
    freeDisk.add(watch);
    directory.afterRemoval(() -> freeDisk.remove(watch));
    return new Supervision(command, watch, threads);
  }

  private RunningCommand start(
      Assignment assignment, Map<String, String> environment, Path directory) throws IOException {
    JobSpec job = assignment.spec();
    Launch launch = new Launch(job.command(), environment, directory);
    List<Integer> gpus = node.hasGpus() ? DeviceVariables.visibleTo(assignment) : List.of();
    if (job.image() != null) {
      return containers
          .orElseThrow(() -> new IOException(node.node() + " runs no images"))
          .start(assignment, ImageName.parse(job.image()), launch, gpus, account);
    }
    if (sandbox.isPresent()) {

      launch = sandbox.get().around(launch, job, gpus, account.workDir());
    } else if (account instanceof OtherAccount
        || (cgroups.isPresent() && !passesThroughShellUnchanged(job))) {
      launch = launch.withPackedEnvironment();
    }
    launch = account.asUser(launch);
    return cgroups.isEmpty()
        ? ProcessTree.start(launch)
        : startIn(cgroups.get(), assignment, launch);
  }

  /** A shell may drop or reset variables, and takes a leading dash for an option of exec. */
  private static boolean passesThroughShellUnchanged(JobSpec job) {
    return job.env().isEmpty() && !job.command().get(0).startsWith("-");
  }

  private RunningCommand startIn(JobCgroups all, Assignment assignment, Launch launch)
      throws IOException {
    JobSpec job = assignment.spec();
    Cgroup cgroup;
    try {
      cgroup = all.forAttempt("run-" + assignment.run());
    } catch (IOException e) {
      // Systemd removes the empty cgroups of a unit to which it has not delegated them.
      if (settings.level().enforcesLimits()) {
        throw e;
      }
      return ProcessTree.start(launch);
    }
    try {
      Launch limited = launch;
      if (settings.level().enforcesLimits()) {
        if (job.memory() != null) {
          cgroup.limitMemory(job.memory().bytes());
        }
        cgroup.limitCpus(job.slotsEach());
        cgroup.limitProcesses(settings.processes());
        // One block above the limit, so that a file that the kernel cuts off counts as too large.
        limited =
            launch.withSetUp("ulimit -f " + (settings.workDir().bytes() / ULIMIT_BLOCK_BYTES + 1));
      }
      return ProcessTree.start(
          limited, new ProcessTree.Bounds(cgroup, settings.oomScore(job), sandbox.isPresent()));
    } catch (IOException | RuntimeException e) {
      ProcessTree.remove(cgroup);
      throw e;
    }
  }

  /** Ends what an earlier process of this node left running. */
  void endLeftovers() {
    // First, since an engine cannot tidy up once its own programs have been killed.
    containers.ifPresent(Containers::removeLeftovers);
    cgroups.ifPresent(all -> all.clearLeftovers(ProcessTree::killAll));
    if (SetsidChild.isSupported()) {
      RunMarker.killAllOfStore(node.storeId());
    }
  }

  @Override
  public void close() {
    cgroups.ifPresent(JobCgroups::close);
  }
}
