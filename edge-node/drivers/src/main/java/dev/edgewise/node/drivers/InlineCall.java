package dev.edgewise.node.drivers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.JobHandler;
import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.run.ResourceUsage;
import dev.edgewise.node.model.run.Sizes;
import dev.edgewise.node.model.run.Staging;
import java.nio.file.Path;

/**
 * One call of a handler that never blocks, on the node's loop. It is over before anything could
 * pause or stop it.
 */
final class InlineCall implements Driver.Task {
  /** Copying a larger payload would hold up the loop. */
  private static final int MAX_JOB_BYTES = 32 << 10;

  private static final int MAX_LOG_CHARACTERS = 64 << 10;

  private final TaskContext context;
  private final StringBuilder lines = new StringBuilder();

  private InlineCall(TaskContext context) {
    this.context = context;
  }

  static boolean suits(JobHandler handler, JobSpec job) {
    return handler.isNonBlocking()
        && !Staging.isNeeded(job)
        && job.outputs().isEmpty()
        && Sizes.of(job) <= MAX_JOB_BYTES;
  }

  /** Runs the handler now. The listener hears of its end later, once any log is written. */
  static Driver.Task run(
      JobHandler handler,
      TaskContext context,
      JobLogs logs,
      Threads threads,
      Driver.Listener listener) {
    InlineCall call = new InlineCall(context);
    Driver.Ending ending = call.execute(handler);
    Runnable report = () -> listener.ended(ending);
    if (call.lines.isEmpty() && !logs.has(context.run())) {
      threads.onLoop(report);
    } else {
      LogWriter log = logs.open(context.run());
      threads.offLoop(
          () -> {
            call.writeTo(log);
            threads.onLoop(report);
          });
    }
    return call;
  }

  private Driver.Ending execute(JobHandler handler) {
    Thread loop = Thread.currentThread();
    ClassLoader usual = loop.getContextClassLoader();
    loop.setContextClassLoader(handler.getClass().getClassLoader());

    try {
      return HandlerResult.of(handler.run(new Context(context)));
    } catch (Throwable thrown) { // Also a plug-in's Error: the slot must come free.
      keep(TaskLog.traceOf(thrown));
      return LocalTask.failed(thrown.toString());
    } finally {
      loop.setContextClassLoader(usual);
    }
  }

  private void keep(String line) {
    if (lines.length() <= MAX_LOG_CHARACTERS) {
      lines.append(line).append('\n');
    }
  }

  private void writeTo(LogWriter log) {
    try (log) {
      byte[] text =
          lines.substring(0, Math.min(lines.length(), MAX_LOG_CHARACTERS)).getBytes(UTF_8);
      log.write(text, 0, text.length);
      if (lines.length() > MAX_LOG_CHARACTERS) {
        log.note(
            "output truncated: a non-blocking handler may log "
                + MAX_LOG_CHARACTERS
                + " characters");
      }
    }
  }

  @Override
  public void pause() {}

  @Override
  public void resume() {}

  @Override
  public void stop() {}

  /** Reading the processor time of a thread would cost more than such a call. */
  @Override
  public void usage(Reply<ResourceUsage> reply) {
    reply.ok(ResourceUsage.UNKNOWN);
  }

  private final class Context extends HandlerContext {
    Context(TaskContext task) {
      super(task);
    }

    @Override
    public Path directory() {
      throw new IllegalStateException(
          "a non-blocking handler has a directory only if its job has inputs or outputs");
    }

    @Override
    public void log(String line) {
      keep(line);
    }

    @Override
    public void checkpoint() {}
  }
}
