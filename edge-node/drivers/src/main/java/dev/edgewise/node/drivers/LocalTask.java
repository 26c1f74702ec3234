package dev.edgewise.node.drivers;

import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.Driver.Ending;
import dev.edgewise.node.core.port.Driver.Failed;
import dev.edgewise.node.core.port.Driver.Listener;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.run.ResourceUsage;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The life cycle that commands and handlers share. The loop records the desired state here, and the
 * attempt's own thread reaches it at its next {@link #checkpoint}, unless {@link #apply} can do so
 * at once.
 *
 * <p>The monitor guards that state and is never held during I/O, since the loop takes it.
 */
abstract sealed class LocalTask implements Driver.Task permits CommandTask, HandlerTask {
  /** What the worker last asked for. {@code STOP} is final. */
  enum DesiredState {
    RUN,
    PAUSE,
    STOP
  }

  private static final int MAX_REASON_LENGTH = 300;

  final TaskContext context;
  final TaskLog log;
  final Threads threads;

  private final Listener listener;
  private final AtomicBoolean ending = new AtomicBoolean();
  private final CompletableFuture<Ending> ended = new CompletableFuture<>();
  private volatile ResourceUsage usage = ResourceUsage.UNKNOWN;
  private DesiredState desired = DesiredState.RUN;
  private long pausesAsked;
  private long pausesConfirmed;
  private @Nullable Future<?> graceTimer;

  LocalTask(TaskContext context, TaskLog log, Threads threads, Listener listener) {
    this.context = context;
    this.log = log;
    this.threads = threads;
    this.listener = listener;
  }

  /** Does the work on the attempt's own thread. */
  abstract Ending execute(Workspaces.Directory directory) throws Exception;

  /** Applies a new desired state, if that needs no checkpoint. The monitor is held. */
  abstract void apply(DesiredState latest);

  /** Reads what it has used. It may block. */
  abstract ResourceUsage measure();

  /** Ends an attempt that has outlasted the grace period. */
  abstract void force();

  final void begin(Runnable afterEnd) {
    var unused = ended.thenRun(afterEnd);
    threads.offLoop(() -> end(outcome()));
  }

  private Ending outcome() {
    try (Workspaces.Directory directory = context.workspaces().open(this)) {
      checkpoint();
      return execute(directory);
    } catch (Throwable thrown) { // Also a plug-in's Error: the slot must come free.
      if (desired() == DesiredState.STOP && thrown instanceof InterruptedException) {
        return new Failed("stopped");
      }
      log.line(TaskLog.traceOf(thrown));
      return failed(thrown.toString());
    }
  }

  /** Fails the attempt with the start of a message that may be of any length. */
  static Failed failed(String message) {
    String line = message.lines().findFirst().orElse("");
    return new Failed(
        line.length() <= MAX_REASON_LENGTH ? line : line.substring(0, MAX_REASON_LENGTH) + "...");
  }

  @Override
  public final synchronized void pause() {
    if (desired == DesiredState.RUN) {
      pausesAsked++;
      change(DesiredState.PAUSE);
    }
  }

  @Override
  public final synchronized void resume() {
    if (desired == DesiredState.PAUSE) {
      change(DesiredState.RUN);
    }
  }

  @Override
  public final synchronized void stop() {
    if (desired != DesiredState.STOP && !ending.get()) {
      change(DesiredState.STOP);
      graceTimer = threads.after(context.settings().stopGrace(), this::force);
    }
  }

  @Override
  public final void usage(Reply<ResourceUsage> reply) {
    threads.offLoop(
        () -> {
          ResourceUsage soFar = measure();
          threads.onLoop(() -> reply.ok(soFar));
        });
  }

  private synchronized void change(DesiredState latest) {
    desired = latest;
    apply(latest);
    notifyAll();
  }

  final synchronized DesiredState desired() {
    return desired;
  }

  /** Blocks while the attempt is paused, and throws once it is stopped. */
  final synchronized void checkpoint() throws InterruptedException {
    while (desired == DesiredState.PAUSE) {
      confirmPause();
      wait();
    }
    if (desired == DesiredState.STOP) {
      throw new InterruptedException("the job was stopped");
    }
  }

  final synchronized void confirmPause() {
    if (pausesConfirmed < pausesAsked) {
      long pause = pausesAsked;
      pausesConfirmed = pause;
      threads.onLoop(
          () -> {
            if (isStillWanted(pause)) {
              listener.paused();
            }
          });
    }
  }

  // A late report of an earlier pause must not confirm a later one that has yet to take effect.
  private synchronized boolean isStillWanted(long pause) {
    return desired == DesiredState.PAUSE && pause == pausesAsked && !ending.get();
  }

  /** Reports that the job's own code is over, unless it was stopped. */
  final synchronized void exited() {
    if (desired != DesiredState.STOP) {
      threads.onLoop(listener::exited);
    }
  }

  /** Records what it used in all, to be reported with its end. */
  final void used(ResourceUsage inAll) {
    usage = inAll;
  }

  /** Reports the end; only the first call counts. */
  final void end(Ending outcome) {
    if (ending.compareAndSet(false, true)) {
      synchronized (this) {
        if (graceTimer != null) {
          graceTimer.cancel(false);
        }
      }
      log.close();
      threads.onLoop(
          () -> {
            listener.used(usage);
            listener.ended(outcome);
          });
      ended.complete(outcome);
    }
  }

  final void awaitEnd() {
    ended.join();
  }
}
