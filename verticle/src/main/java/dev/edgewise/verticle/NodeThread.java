package dev.edgewise.verticle;

import dev.edgewise.node.server.Node;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Starts a node, waits, and closes it. Both steps block for seconds and await futures, which no
 * thread of Vert.x may do.
 */
final class NodeThread {
  private final Callable<Node> open;
  private final Runnable afterEnd;
  private final CompletableFuture<Void> ready = new CompletableFuture<>();
  private final CompletableFuture<Void> stopAsked = new CompletableFuture<>();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private volatile @Nullable String url;

  /** {@code afterEnd} runs once the node is gone, before anyone hears of that. */
  NodeThread(Callable<Node> open, Runnable afterEnd) {
    this.open = open;
    this.afterEnd = afterEnd;
  }

  /**
   * Completes when the node takes jobs. It never does if {@link #stop} comes first, since Vert.x
   * has then given up the deployment.
   */
  CompletionStage<Void> start() {
    new Thread(this::run, "edgewise-node").start();
    return ready;
  }

  /** Completes when the node is closed, also if it was still starting. */
  CompletionStage<Void> stop() {
    stopAsked.complete(null);
    return ended;
  }

  /** Returns null unless the node is running. */
  @Nullable String url() {
    return url;
  }

  private void run() {
    Throwable failure = null;
    try (Node node = open.call()) {
      url = node.url();
      if (!stopAsked.isDone()) {
        ready.complete(null);
      }
      stopAsked.join();
    } catch (Throwable thrown) { // Also an Error, or the deployment would never complete.
      failure = thrown;
    }
    url = null;
    afterEnd.run();
    if (failure != null && stopAsked.isDone()) {
      ended.completeExceptionally(failure);
      return;
    }
    ended.complete(null);
    if (failure != null) {
      ready.completeExceptionally(failure);
    }
  }
}
