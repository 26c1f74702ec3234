package dev.edgewise.cli.verbs;

import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Moves many files, several at a time. */
final class Transfers {
  /** Half of what a node serves at once, so that one client leaves room for others. */
  private static final int AT_ONCE = 8;

  interface Step<T> {
    void take(T item) throws InterruptedException;
  }

  private Transfers() {}

  /** After a failure no further step begins. The first failure is thrown once all have ended. */
  static <T> void each(List<T> items, Step<T> step) throws InterruptedException {
    int width = Math.min(AT_ONCE, items.size());
    AtomicInteger next = new AtomicInteger();
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      CompletionService<Boolean> ends = new ExecutorCompletionService<>(threads);
      for (int thread = 0; thread < width; thread++) {
        var unused =
            ends.submit(
                () -> {
                  for (int at = next.getAndIncrement();
                      at < items.size();
                      at = next.getAndIncrement()) {
                    step.take(items.get(at));
                  }
                  return true;
                });
      }
      Throwable first = null;
      for (int thread = 0; thread < width; thread++) {
        try {
          ends.take().get();
        } catch (ExecutionException e) {
          first = first == null ? e.getCause() : first;
          next.set(items.size());
          // The interrupt ends any step that is waiting for the node to have room.
          threads.shutdownNow();
        }
      }
      if (first != null) {
        throw first instanceof RuntimeException known ? known : new IllegalStateException(first);
      }
    } finally {
      threads.shutdownNow();
    }
  }
}
