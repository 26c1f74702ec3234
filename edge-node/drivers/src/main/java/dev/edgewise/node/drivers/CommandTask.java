package dev.edgewise.node.drivers;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.edgewise.node.core.port.Driver.Ending;
import dev.edgewise.node.core.port.Driver.Exited;
import dev.edgewise.node.core.port.Driver.Failed;
import dev.edgewise.node.core.port.Driver.Listener;
import dev.edgewise.node.model.run.ResourceUsage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** An operating-system command: one thread waits for it while another copies its output. */
final class CommandTask extends LocalTask {
  private static final long OUTPUT_LINGER_MS = 200;
  private static final long LAST_OUTPUT_WAIT_MS = 5_000;

  /** As a shell exits. */
  private static final int NOT_FOUND = 127;

  private final CountDownLatch outputEnded = new CountDownLatch(1);
  private @Nullable ProcessGroup group; // Guarded by this; set only while it may be signalled.
  private boolean graceIsOver; // Guarded by this.
  private boolean endedByItself;

  CommandTask(TaskContext context, LogWriter log, Threads threads, Listener listener) {
    super(context, log, threads, listener);
  }

  @Override
  Ending execute(Workspaces.Directory directory) throws InterruptedException {
    if (!ProcessGroup.isSupported()) {
      return new Failed("this node cannot run commands: that needs Linux with setsid");
    }
    try {
      Account account = directory.account();
      List<String> command = context.spec().command();
      Map<String, String> environment = CommandEnvironment.of(context, account.nodeEnvironment());
      Path path = directory.awaitPath();
      String program = command.get(0);
      if (mayLookFor(program) && ProcessGroup.isMissing(program, environment, path)) {
        log.note("there is no program '%s' on %s".formatted(program, context.settings().node()));
        return directory.keepOutputs(new Exited(NOT_FOUND));
      }
      Ending ending = supervise(account.start(command, environment, path));
      return endedByItself ? directory.keepOutputs(ending) : ending;
    } catch (IOException e) {
      return failed("could not start: " + e);
    }
  }

  // The node must not tell another user's job what exists in places that the job chooses.
  private boolean mayLookFor(String program) {
    return context.settings().runAs() == null
        || (!program.contains("/") && !context.spec().env().containsKey("PATH"));
  }

  private Ending supervise(ProcessGroup started) throws InterruptedException {
    try {
      threads.offLoop(() -> copyOutput(started.output()));
      adopt(started);
      Exited exit = new Exited(started.awaitLeader());
      exited();
      return exit;
    } finally {
      endTheRest(started);
    }
  }

  // A pause or a stop may have been asked for while the process was being spawned.
  private synchronized void adopt(ProcessGroup started) {
    group = started;
    if (graceIsOver) {
      started.kill();
    } else if (desired() != DesiredState.RUN) {
      apply(desired());
    }
  }

  private void endTheRest(ProcessGroup started) throws InterruptedException {
    endedByItself = desired() != DesiredState.STOP;
    if (started.hasMembers()) {
      // stop() is not used here, as it would also end the wait for room to store the outputs.
      Duration grace = context.settings().stopGrace();
      Future<?> kill = threads.after(grace, this::force);
      if (endedByItself) {
        started.terminate();
      }
      started.awaitEmpty(grace);
      kill.cancel(false);
    }
    synchronized (this) {
      group = null;
    }
    // Finding what left the group means reading all of /proc: too costly for every short job.
    if (!endedByItself || !outputEnded.await(OUTPUT_LINGER_MS, MILLISECONDS)) {
      RunMarker.killAllOfRun(context.settings().storeId(), context.run());
      if (!outputEnded.await(LAST_OUTPUT_WAIT_MS, MILLISECONDS)) {
        log.note("a process outside the job still holds its output, which is no longer kept");
      }
    }
  }

  private void copyOutput(InputStream output) {
    // When the leader exits, the JDK takes this monitor to move the pipe's content to the heap and
    // close it. Holding it keeps a flooding child off the heap, and a child's last words in the
    // log.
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
  synchronized void apply(DesiredState latest) {
    if (group == null) {
      return;
    }
    switch (latest) {
      case RUN -> group.resume();
      case PAUSE -> {
        group.pause();
        confirmPause();
      }
      case STOP -> group.terminate();
    }
  }

  @Override
  ResourceUsage measure() {
    return runningGroup().map(ProcessGroup::usage).orElse(ResourceUsage.UNKNOWN);
  }

  private synchronized Optional<ProcessGroup> runningGroup() {
    return Optional.ofNullable(group);
  }

  @Override
  synchronized void force() {
    graceIsOver = true;
    if (group != null) {
      group.kill();
    }
  }
}
