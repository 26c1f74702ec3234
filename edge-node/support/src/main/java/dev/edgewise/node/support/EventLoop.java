package dev.edgewise.node.support;

import dev.edgewise.node.core.port.BackgroundExecutor;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * A Vert.x context as the core's {@link Loop}. Only {@link #execute} may be called from outside it.
 */
public final class EventLoop implements Loop, Executor, BackgroundExecutor {
  private final Context context;
  private final long originNanos = System.nanoTime();
  private final Set<Long> timers = ConcurrentHashMap.newKeySet();
  private volatile boolean stopped;

  public EventLoop(Context context) {
    this.context = context;
  }

  public Context context() {
    return context;
  }

  @Override
  public long nowMicros() {
    // Starts well above zero, which the protocol uses for "never".
    return TimeUnit.DAYS.toMicros(1)
        + TimeUnit.NANOSECONDS.toMicros(System.nanoTime() - originNanos);
  }

  @Override
  public Instant wallTime() {
    return Instant.now().truncatedTo(ChronoUnit.MICROS);
  }

  @Override
  public void later(Runnable task) {
    context.runOnContext(
        due -> {
          if (!stopped) {
            task.run();
          }
        });
  }

  @Override
  public void execute(Runnable task) {
    later(task);
  }

  @Override
  public Alarm after(long delayMicros, Runnable task) {
    if (stopped) {
      return () -> {};
    }
    long timer =
        context
            .owner()
            .setTimer(
                Math.max(1, (delayMicros + 999) / 1000),
                due -> {
                  timers.remove(due);
                  runUnlessStopping(task);
                });
    timers.add(timer);
    return () -> cancel(timer);
  }

  private void cancel(long timer) {
    timers.remove(timer);
    context.owner().cancelTimer(timer);
  }

  /** Drops all tasks and alarms from now on, for a Vert.x that outlives the node. */
  public void stop() {
    stopped = true;
    timers.forEach(this::cancel);
  }

  @Override
  public <T> void run(Supplier<T> work, Reply<T> reply) {
    Futures.forward(context.executeBlocking(work::get), reply);
  }

  private static void runUnlessStopping(Runnable task) {
    try {
      task.run();
    } catch (RejectedExecutionException stopping) {
      // Vert.x closes its worker threads before its timers.
    }
  }

  /** Runs a step on the loop, and blocks the calling thread until it is done. */
  public void run(Runnable step) {
    call(
        () -> {
          step.run();
          return Future.succeededFuture(true);
        });
  }

  /** Runs a step on the loop, and blocks the calling thread until its future completes. */
  public <T> T call(Supplier<Future<T>> step) {
    Promise<T> result = Promise.promise();
    later(() -> Future.<T>future(started -> step.get().onComplete(started)).onComplete(result));
    return result.future().await();
  }
}
