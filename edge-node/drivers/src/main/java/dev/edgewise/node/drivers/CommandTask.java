package dev.edgewise.node.drivers;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.Driver.Ending;
import dev.edgewise.node.core.port.Driver.Exited;
import dev.edgewise.node.core.port.Driver.Failed;
import dev.edgewise.node.core.port.Driver.Listener;
import dev.edgewise.node.model.run.ResourceUsage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An operating-system command: one thread waits for it while another copies its output. */
final class CommandTask extends LocalTask {
  private static final long OUTPUT_LINGER_MS = 200;
  private static final long LAST_OUTPUT_WAIT_MS = 5_000;

  /** A shell's exit code for a program that does not exist. */
  private static final int NOT_FOUND = 127;

  private static final Logger LOG = LoggerFactory.getLogger(CommandTask.class);

  /** Hooks for a command that is a function's server. All calls come on the command's thread. */
  interface Service {
    Service NONE = new Service() {};

    /** Returns further variables, once its directory is known. */
    default Map<String, String> variables(Path directory) throws IOException {
      return Map.of();
    }

    default void started(RunningCommand command) {}

    /** Called once none of its processes is left. */
    default void finished() {}
  }

  private final Service service;
  private final CountDownLatch outputEnded = new CountDownLatch(1);

  /** Held while the command is brought to its desired state, which blocks. */
  private final Object transitionLock = new Object();

  private volatile @Nullable Supervision running; // Set only while it may be signalled.
  private volatile boolean graceIsOver;
  private DesiredState reached = DesiredState.RUN; // Guarded by transitionLock.
  private boolean isPaused; // Guarded by transitionLock.

  CommandTask(
      TaskContext context, TaskLog log, Threads threads, Listener listener, Service service) {
    super(context, log, threads, listener);
    this.service = service;
  }

  @Override
  Ending execute(Workspaces.Directory directory) throws InterruptedException {
    if (!SetsidChild.isSupported()) {
      return new Failed("this node cannot run commands: that needs Linux with setsid");
    }
    Confinement confinement = context.confinement();
    JobSpec job = context.spec();
    Supervision started;
    try {
      Map<String, String> environment =
          CommandEnvironment.of(context, confinement.inheritable(job));
      Path path = directory.awaitPath();
      environment.putAll(service.variables(path));
      if (confinement.lacksProgram(job, environment, path)) {
        log.note(
            "there is no program '%s' on %s"
                .formatted(job.command().get(0), context.settings().node()));
        return directory.keepOutputs(new Exited(NOT_FOUND));
      }
      started = confinement.supervise(context.assignment(), environment, directory, threads);
    } catch (IOException e) {
      return failed("could not start: " + (e.getClass() == IOException.class ? e.getMessage() : e));
    }
    try {
      service.started(started.command());
      Ending exit = awaitExit(started);
      boolean endedByItself = desired() != DesiredState.STOP;
      endRemainingProcesses(started.command(), endedByItself);
      Ending ending = started.finish(exit);
      used(totalUsageOf(started));
      if (ending instanceof Driver.Reported breach) {
        log.note(String.valueOf(breach.reason()));
        return ending;
      }
      return endedByItself ? directory.keepOutputs(ending) : ending;
    } finally {
      service.finished();
      started.command().remove();
    }
  }

  private ResourceUsage totalUsageOf(Supervision ended) {
    ResourceUsage usage = ended.usage();
    return context.settings().readsPressure()
        ? usage.with(ended.command().pressure().orElse(null))
        : usage;
  }

  private Ending awaitExit(Supervision started) {
    threads.offLoop(() -> copyOutput(started.command().output()));
    started.scheduleCheck();
    running = started;
    // A pause or a stop may have been asked for while the process was being spawned.
    if (graceIsOver) {
      force();
    } else if (desired() != DesiredState.RUN) {
      apply(desired());
    }
    Ending exit = started.command().awaitExit();
    exited();
    return exit;
  }

  private void endRemainingProcesses(RunningCommand command, boolean endedByItself)
      throws InterruptedException {
    if (command.hasProcesses()) {
      // stop() is not used here, as it would also end the wait for room to store the outputs.
      Duration grace = context.settings().stopGrace();
      Future<?> kill = threads.after(grace, this::force);
      if (endedByItself) {
        synchronized (transitionLock) {
          reached = DesiredState.STOP;
          command.terminate();
        }
      }
      if (!ProcessTable.await(() -> !command.hasProcesses(), grace)) {
        LOG.warn(
            "The processes {} outlived SIGKILL; they may be stuck in the kernel",
            command.processes());
      }
      kill.cancel(false);
    }
    running = null;
    // Finding what left the group means reading all of /proc: too costly for every short job.
    if ((!endedByItself && !command.containsAllDescendants())
        || !outputEnded.await(OUTPUT_LINGER_MS, MILLISECONDS)) {
      RunMarker.killAllOfRun(context.settings().storeId(), context.run());
    }
    if (!outputEnded.await(LAST_OUTPUT_WAIT_MS, MILLISECONDS)) {
      log.note("a process outside the job still holds its output, which is no longer kept");
    }
  }

  private void copyOutput(InputStream output) {
    // When the leader exits, the JDK takes this monitor to move the pipe's content to the heap and
    // close it. While it is held here, a descendant that goes on writing cannot fill the heap,
    // and what it writes still reaches the log.
    synchronized (output) {
      try (output) {
        output.transferTo(log);
      } catch (IOException e) {
        log.note("the output could not be read: " + e.getMessage());
      } finally {
        outputEnded.countDown();
      }
    }
  }

  @Override
  void apply(DesiredState latest) {
    if (running != null) {
      threads.offLoop(this::reachDesiredState);
    }
  }

  private void reachDesiredState() {
    synchronized (transitionLock) {
      Supervision supervised = running;
      DesiredState wanted = desired();
      if (supervised == null || reached == DesiredState.STOP) {
        return;
      }
      RunningCommand command = supervised.command();
      if (wanted == DesiredState.STOP) {
        command.terminate();
      } else if (wanted == DesiredState.RUN && reached == DesiredState.PAUSE) {
        isPaused = false;
        command.resume();
      } else if (wanted == DesiredState.PAUSE && isPaused) {
        confirmPause();
      } else if (wanted == DesiredState.PAUSE) {
        command.pause(
            () -> {
              isPaused = true;
              confirmPause();
            },
            () -> desired() == DesiredState.PAUSE);
      }
      reached = wanted;
    }
  }

  @Override
  ResourceUsage measure() {
    Supervision supervised = running;
    return supervised == null ? ResourceUsage.UNKNOWN : supervised.usage();
  }

  @Override
  void force() {
    graceIsOver = true;
    Supervision supervised = running;
    if (supervised != null) {
      threads.offLoop(supervised.command()::kill);
    }
  }
}
