package dev.edgewise.node.server;

import dev.edgewise.node.support.EventLoop;
import io.vertx.core.ThreadingModel;
import io.vertx.core.Vertx;
import io.vertx.core.internal.CloseFuture;
import io.vertx.core.internal.CloseableResource;
import io.vertx.core.internal.VertxInternal;
import io.vertx.core.internal.WorkerPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A node's loop on an application's Vert.x. Closing it ends all that was opened on it. */
final class BorrowedLoop implements AutoCloseable {
  /*
   * The verticle's own context would not do: it may be a worker context, and Vert.x closes it only
   * after the node has released its data directory.
   *
   * The loop has its own worker threads. They end with the node, and neither the node's blocking
   * work nor the application's waits for the other's.
   */

  private static final int WORKERS = 8;
  private static final int CLOSE_SECONDS = 5;

  private final CloseFuture opened = new CloseFuture();
  private final CloseableResource<WorkerPool> workers;
  private final EventLoop loop;

  BorrowedLoop(Vertx vertx) {
    VertxInternal owner = (VertxInternal) vertx;
    workers = owner.createSharedWorkerPool("edgewise-worker", WORKERS, 1, TimeUnit.MINUTES);
    loop =
        new EventLoop(
            owner
                .contextBuilder()
                .withThreadingModel(ThreadingModel.EVENT_LOOP)
                .withCloseFuture(opened)
                .withWorkerPool(workers.get())
                .build());
  }

  EventLoop loop() {
    return loop;
  }

  @Override
  public void close() throws TimeoutException {
    try {
      loop.run(loop::stop);
      opened.close().await(CLOSE_SECONDS, TimeUnit.SECONDS);
    } finally {
      workers.close().await(CLOSE_SECONDS, TimeUnit.SECONDS);
    }
  }
}
