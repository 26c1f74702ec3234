package dev.edgewise.node.content;

import dev.edgewise.api.EdgewiseException;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;

/**
 * Lets a transfer thread run a step on the node's loop. Waiting blocks, so never call it on the
 * loop. Every failure is an {@link EdgewiseException}: the step's own, or else a 503.
 */
final class LoopCalls {
  private final Context loop;

  LoopCalls(Context loop) {
    this.loop = loop;
  }

  /** Reads state that belongs to the loop. */
  <T> T read(Supplier<T> state) {
    return await(() -> Future.succeededFuture(state.get()));
  }

  /** Runs a step, and waits until its future completes. */
  <T> T await(Supplier<Future<T>> step) {
    return resultOf(start(step));
  }

  /** Starts a step, for a thread that calls {@link #resultOf} later. */
  <T> CompletableFuture<T> start(Supplier<Future<T>> step) {
    CompletableFuture<T> result = new CompletableFuture<>();
    try {
      loop.runOnContext(
          now ->
              Future.succeededFuture()
                  .compose(started -> step.get())
                  .onComplete(result::complete, result::completeExceptionally));
    } catch (RejectedExecutionException e) {
      result.completeExceptionally(TransferPool.stopping());
    }
    return result;
  }

  static <T> T resultOf(CompletableFuture<T> started) {
    try {
      return started.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof EdgewiseException refusal
          ? refusal
          : new EdgewiseException(503, String.valueOf(e.getCause()));
    } catch (InterruptedException e) {
      throw TransferPool.stopping();
    }
  }
}
