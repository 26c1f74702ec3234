package dev.edgewise.node.drivers;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobHandler;
import dev.edgewise.node.core.port.Driver.Ending;
import dev.edgewise.node.core.port.Driver.Failed;
import dev.edgewise.node.core.port.Driver.Listener;
import dev.edgewise.node.model.run.ResourceUsage;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One call of a {@link JobHandler}. */
final class HandlerTask extends LocalTask {
  private static final Logger LOG = LoggerFactory.getLogger(HandlerTask.class);

  private static final int MAX_ABANDONED = 64;

  private final Handlers handlers;
  private long nanosBefore; // Guarded by this. What the pooled thread spent on earlier jobs.
  private boolean abandoned; // Guarded by this.
  private @Nullable Thread thread; // Guarded by this, so that no later job gets the interrupt.

  HandlerTask(
      TaskContext context, LogWriter log, Threads threads, Listener listener, Handlers handlers) {
    super(context, log, threads, listener);
    this.handlers = handlers;
  }

  @Override
  Ending execute(Workspaces.Directory directory) throws Exception {
    String name = requireNonNull(context.spec().handler());
    JobHandler handler = handlers.named(name);
    if (handler == null) {
      return failed("this node has no handler '" + name + "'");
    }
    if (handlers.abandoned(name).get() >= MAX_ABANDONED) {
      return failed(
          MAX_ABANDONED
              + " calls of this handler ignored their interrupts and still run; mend it, and restart the node");
    }
    Thread current = Thread.currentThread();
    ClassLoader usual = current.getContextClassLoader();
    current.setContextClassLoader(handler.getClass().getClassLoader());
    setThread(current);
    try {
      checkpoint();
      Ending ending = HandlerResult.of(handler.run(new Context(directory)));
      if (!context.spec().outputs().isEmpty()) {
        exited();
      }
      return directory.keepOutputs(ending);
    } finally {
      used(measure());
      setThread(null);
      current.setContextClassLoader(usual);
    }
  }

  private synchronized void setThread(@Nullable Thread running) {
    thread = running;
    nanosBefore = running == null ? 0 : processorNanos(running);
    if (abandoned) {
      countAbandoned(-1);
    }
  }

  /** A handler shares the node's heap, so its memory is unknown. */
  @Override
  synchronized ResourceUsage measure() {
    return thread == null
        ? ResourceUsage.UNKNOWN
        : new ResourceUsage(Duration.ofNanos(processorNanos(thread) - nanosBefore), null);
  }

  private static long processorNanos(Thread thread) {
    return ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId());
  }

  private synchronized void abandon() {
    abandoned = thread != null;
    if (abandoned) {
      countAbandoned(1);
    }
  }

  private void countAbandoned(int change) {
    handlers.abandoned(requireNonNull(context.spec().handler())).addAndGet(change);
  }

  @Override
  synchronized void apply(DesiredState latest) {
    if (latest == DesiredState.STOP && thread != null) {
      thread.interrupt();
    }
  }

  @Override
  void force() {
    abandon();
    LOG.warn(
        "Handler {} ignored the interrupt that stops job {}; its thread runs on without a slot",
        context.spec().handler(),
        context.jobId());
    log.note("the handler ignored its interrupt and was abandoned");
    end(new Failed("the handler ignored its interrupt"));
  }

  private final class Context extends HandlerContext {
    private final Workspaces.Directory directory;

    Context(Workspaces.Directory directory) {
      super(context);
      this.directory = directory;
    }

    @Override
    public Path directory() throws IOException {
      return directory.path();
    }

    @Override
    public void log(String line) {
      log.line(line);
    }

    @Override
    public void checkpoint() throws InterruptedException {
      HandlerTask.this.checkpoint();
    }
  }
}
