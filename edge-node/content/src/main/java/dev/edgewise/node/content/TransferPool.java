package dev.edgewise.node.content;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.cache.store.NoRoomException;
import dev.edgewise.node.support.DaemonThreads;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** A bounded pool for blocking work, whose results come back on the node's loop. */
final class TransferPool implements AutoCloseable {
  interface Work {
    void run() throws IOException;
  }

  private final Context context;
  private final ThreadPoolExecutor pool;
  private final String refusal;

  TransferPool(Context context, String what, int threads, int waiting) {
    this.context = context;
    this.refusal = "the node is at its limit of %d %s".formatted(threads + waiting, what);
    this.pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(waiting),
            DaemonThreads.named("edgewise-transfer"));
    pool.allowCoreThreadTimeOut(true);
  }

  /** Fails with 429 if too much is waiting. */
  <T> Future<T> submit(Callable<T> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    try {
      pool.execute(
          () -> {
            try {
              result.complete(work.call());
            } catch (Exception e) {
              result.completeExceptionally(inWords(e));
            }
          });
    } catch (RejectedExecutionException full) {
      result.completeExceptionally(new EdgewiseException(429, refusal));
    }
    return Future.fromCompletionStage(result, context);
  }

  /** Like {@link #submit}, for work without a result. */
  Future<Boolean> run(Work work) {
    return submit(
        () -> {
          work.run();
          return true;
        });
  }

  /** Returns the failure of a transfer whose thread was interrupted, as closing the pool does. */
  static EdgewiseException stopping() {
    return new EdgewiseException(503, "the node is stopping");
  }

  static EdgewiseException noRoom(NoRoomException full) {
    return new EdgewiseException(
        full.isTemporary() ? 429 : 413,
        "there is no room for it (limits.objects): " + full.getMessage());
  }

  private static Exception inWords(Exception failure) {
    if (failure instanceof NoRoomException full) {
      return noRoom(full);
    }
    if (failure instanceof ChangedException) {
      return new EdgewiseException(502, String.valueOf(failure.getMessage()));
    }
    return failure instanceof IOException
        ? new EdgewiseException(507, "the node's disk failed: " + failure.getMessage())
        : failure;
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
