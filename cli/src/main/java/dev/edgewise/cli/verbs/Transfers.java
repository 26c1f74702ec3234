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

  /** After a failure no step begins. It is thrown when those that have begun are over. */
  static <T> void each(List<T> items, Step<T> step) throws InterruptedException {
    int lanes = Math.min(AT_ONCE, items.size());
    AtomicInteger next = new AtomicInteger();
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      CompletionService<Boolean> ends = new ExecutorCompletionService<>(threads);
      for (int lane = 0; lane < lanes; lane++) {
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
      for (int lane = 0; lane < lanes; lane++) {
        try {
          ends.take().get();
        } catch (ExecutionException e) {
          first = first == null ? e.getCause() : first;
          next.set(items.size());
          // A step that waits for room gives up.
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
