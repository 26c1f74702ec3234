package dev.edgewise.node;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.calls.Refusals;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.Reply;
import dev.edgewise.node.protocol.Sideline;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * A Vert.x context as the core's {@link Loop}. Only {@link #execute} may be called from outside it.
 */
final class EventLoop implements Loop, Executor, Sideline {
  private final Context context;
  private final long originNanos = System.nanoTime();

  EventLoop(Context context) {
    this.context = context;
  }

  Context context() {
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
    context.runOnContext(due -> task.run());
  }

  @Override
  public void execute(Runnable task) {
    later(task);
  }

  @Override
  public Alarm after(long delayMicros, Runnable task) {
    long timer =
        context
            .owner()
            .setTimer(Math.max(1, (delayMicros + 999) / 1000), due -> runUnlessStopping(task));
    return () -> context.owner().cancelTimer(timer);
  }

  @Override
  public <T> void run(Supplier<T> work, Reply<T> reply) {
    context
        .executeBlocking(work::get)
        .onComplete(reply::ok, failure -> reply.refuse(Refusals.of(failure)));
  }

  private static void runUnlessStopping(Runnable task) {
    try {
      task.run();
    } catch (RejectedExecutionException stopping) {
      // Vert.x closes its worker threads before its timers.
    }
  }

  /** Completes when the condition holds or the time is up, whichever is first. */
  Future<Void> until(BooleanSupplier condition, Duration longest) {
    long deadline = nowMicros() + Durations.toMicros(longest);
    Promise<Void> done = Promise.promise();
    context
        .owner()
        .setPeriodic(
            1,
            20,
            timer -> {
              if (condition.getAsBoolean() || nowMicros() >= deadline) {
                context.owner().cancelTimer(timer);
                done.complete();
              }
            });
    return done.future();
  }

  /** Runs a step on the loop, and blocks the calling thread until its future completes. */
  <T> T call(Supplier<Future<T>> step) {
    Promise<T> result = Promise.promise();
    later(() -> Future.<T>future(started -> step.get().onComplete(started)).onComplete(result));
    return result.future().await();
  }
}
