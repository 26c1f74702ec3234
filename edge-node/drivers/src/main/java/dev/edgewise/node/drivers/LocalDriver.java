package dev.edgewise.node.drivers;

import dev.edgewise.api.JobHandler;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.model.run.Assignment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs commands as processes or containers, and handlers as threads. Each attempt holds a pooled
 * thread or two until it ends, so the caller must bound how many it has started.
 */
public final class LocalDriver implements Driver<Assignment>, AutoCloseable {
  /**
   * How attempts run on one node.
   *
   * @param storeId names the data directory for good, and marks the processes started from it
   * @param dataDir the node's own; commands work in its {@code work} folder unless they run as
   *     another user
   * @param stopGrace the time between asking an attempt to end and forcing it
   * @param runAs the user that commands run as, if not the node's
   * @param hasGpus whether the node declares GPUs, which commands then see only if they hold them
   * @param readsPressure whether a command's usage includes how long it was stalled, which costs
   *     two file reads and which only co-location uses
   */
  public record Settings(
      String node,
      String storeId,
      Path dataDir,
      Duration stopGrace,
      @Nullable String runAs,
      boolean hasGpus,
      boolean readsPressure) {
    Settings withStopGraceAtMost(Duration longest) {
      Duration grace = Collections.min(List.of(stopGrace, longest));
      return new Settings(node, storeId, dataDir, grace, runAs, hasGpus, readsPressure);
    }

    Path workDir() {
      return dataDir.resolve("work");
    }
  }

  private final Settings settings;
  private final Handlers handlers;
  private final JobLogs logs;
  private final Threads threads;
  private final Workspaces workspaces;
  private final Confinement confinement;
  private final Set<LocalTask> live = ConcurrentHashMap.newKeySet();
  private boolean closed; // Guarded by this.

  /** The loop must queue its tasks, and never run one inside {@code execute}. */
  public LocalDriver(
      Settings settings,
      Handlers handlers,
      JobLogs logs,
      Workspaces workspaces,
      Confinement confinement,
      Executor loop) {
    this.settings = settings;
    this.handlers = handlers;
    this.logs = logs;
    this.workspaces = workspaces;
    this.confinement = confinement;
    this.threads = new Threads(loop);
  }

  /** Returns whether this is Linux with {@code setsid}. The first call blocks to load libc. */
  public static boolean canRunCommands() {
    return SetsidChild.isSupported();
  }

  /**
   * No attempt outlives its node, so this only ends what is left, and clears the work directory.
   */
  @Override
  public Map<Assignment, Task> recover(Map<Assignment, Listener> survivors) {
    confinement.endLeftovers();
    workspaces.removeLeftovers();
    return Map.of();
  }

  @Override
  public Task start(Assignment assignment, Listener listener) {
    TaskContext context = new TaskContext(assignment, settings, workspaces, confinement);
    String name = assignment.spec().handler();
    JobHandler handler = name == null ? null : handlers.named(name);
    if (handler != null && InlineCall.suits(handler, assignment.spec())) {
      return InlineCall.run(handler, context, logs, threads, listener);
    }
    LogWriter log = logs.open(assignment.run());
    LocalTask attempt =
        name == null
            ? new CommandTask(context, log, threads, listener, CommandTask.Service.NONE)
            : new HandlerTask(context, log, threads, listener, handlers);
    begin(attempt);
    return attempt;
  }

  /** Returns the terms for a task that gets no more than this long to end by itself. */
  TaskContext contextOf(Assignment assignment, Duration longestGrace) {
    return new TaskContext(
        assignment, settings.withStopGraceAtMost(longestGrace), workspaces, confinement);
  }

  Threads threads() {
    return threads;
  }

  synchronized void begin(LocalTask attempt) {
    live.add(attempt);
    if (closed) {
      attempt.stop();
    }
    attempt.begin(() -> live.remove(attempt));
  }

  /** Stops every attempt and waits for its end, which its listener hears if the loop still runs. */
  @Override
  public void close() {
    List<LocalTask> remaining;
    synchronized (this) {
      closed = true;
      remaining = List.copyOf(live);
    }
    remaining.forEach(LocalTask::stop);
    remaining.forEach(LocalTask::awaitEnd);
    threads.release();
  }
}
