package dev.edgewise.api.internal;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.client.Failover;
import dev.edgewise.api.internal.client.Unanswered;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Tells a node that takes long from one that has frozen or lost power, which closes no connection.
 * When an answer is overdue, it asks the node for its name.
 */
final class Liveness {
  static final int READ_TIMEOUT_MS = (int) Failover.PROBE_AFTER.toMillis();

  private final Runnable probe;
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(
          1,
          task -> {
            Thread thread = new Thread(task, "edgewise-liveness");
            thread.setDaemon(true);
            return thread;
          });

  // Guarded by this. Many requests that wait share one question.
  private long askedNanos = System.nanoTime() - Failover.PROBE_AFTER.toNanos();
  private boolean answered;

  Liveness(Runnable probe) {
    this.probe = probe;
    timer.setRemoveOnCancelPolicy(true);
  }

  /** Breaks the request off if the node stops answering. Run the result to stop watching. */
  Runnable watch(HttpURLConnection request) {
    ScheduledFuture<?> checks =
        timer.scheduleWithFixedDelay(
            () -> {
              if (!isAlive()) {
                request.disconnect();
              }
            },
            READ_TIMEOUT_MS,
            READ_TIMEOUT_MS,
            TimeUnit.MILLISECONDS);
    return () -> checks.cancel(false);
  }

  /**
   * Wraps a body whose reads time out after {@link #READ_TIMEOUT_MS}, and retries them while the
   * node is alive.
   */
  InputStream guard(InputStream body) {
    return new FilterInputStream(body) {
      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        while (true) {
          try {
            return in.read(bytes, offset, length);
          } catch (SocketTimeoutException silence) {
            if (!isAlive()) {
              throw silence;
            }
          }
        }
      }
    };
  }

  private synchronized boolean isAlive() {
    if (System.nanoTime() - askedNanos > Failover.PROBE_TIMEOUT.toNanos()) {
      try {
        probe.run();
        answered = true;
      } catch (EdgewiseException | NodeApi.Full failure) {
        answered = !Unanswered.caused(failure);
      }
      askedNanos = System.nanoTime();
    }
    return answered;
  }
}
