package dev.edgewise.api.internal.client;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Takes an asynchronous step for each of many items, a few at a time. For any thread. */
public final class BoundedConcurrency<T> {
  private final Iterator<T> items; // Guarded by this.
  private final Function<T, Future<?>> step;
  private volatile boolean failed;

  private BoundedConcurrency(List<T> items, Function<T, Future<?>> step) {
    this.items = items.iterator();
    this.step = step;
  }

  /**
   * After a failure no further step begins, and the result fails once those under way have ended.
   */
  public static <T> Future<Void> run(List<T> items, int atOnce, Function<T, Future<?>> step) {
    BoundedConcurrency<T> shared = new BoundedConcurrency<>(items, step);
    List<Future<Void>> ends = new ArrayList<>();
    for (int worker = 0; worker < atOnce; worker++) {
      Promise<Void> end = Promise.promise();
      ends.add(end.future());
      shared.work(end);
    }
    return Future.join(ends).mapEmpty();
  }

  // A loop, since steps that are done at once would otherwise fill the stack.
  private void work(Promise<Void> end) {
    for (T item = next(); item != null; item = next()) {
      Future<?> taken = take(item);
      if (!taken.succeeded()) {
        taken.onComplete(
            done -> work(end),
            failure -> {
              failed = true;
              end.fail(failure);
            });
        return;
      }
    }
    end.complete();
  }

  private Future<?> take(T item) {
    try {
      return step.apply(item);
    } catch (RuntimeException e) {
      return Future.failedFuture(e);
    }
  }

  private synchronized @Nullable T next() {
    return failed || !items.hasNext() ? null : items.next();
  }
}
