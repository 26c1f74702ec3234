package dev.edgewise.node.support;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * Passes tasks from a node's loop to the event bus of another Vert.x, and back. Each executor must
 * run its tasks in order.
 */
public record LoopHandoff(Executor toBus, Executor toLoop) {
  /** For a bus of the loop's own Vert.x. */
  public static final LoopHandoff NONE = new LoopHandoff(Runnable::run, Runnable::run);

  /** Runs a step on the bus's side, and completes on the loop. */
  public <T> Future<T> call(Supplier<Future<T>> step) {
    Promise<T> result = Promise.promise();
    toBus.execute(
        () ->
            Future.<T>future(started -> step.get().onComplete(started))
                .onComplete(outcome -> toLoop.execute(() -> result.handle(outcome))));
    return result.future();
  }
}
