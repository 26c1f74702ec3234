package dev.edgewise.api;

import dev.edgewise.api.internal.client.Failover;
import dev.edgewise.api.internal.client.OutageTimer;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.streams.ReadStream;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A job's output as it arrives. Unlike the response that it wraps, it loses nothing to a reader
 * that sets its handlers late: bytes wait for the handler, and the end or the failure for theirs.
 */
final class LogReader implements ReadStream<Buffer> {
  private enum State {
    WAITING,
    READING,
    ENDED,
    FAILED,
    /** The reader has been told the outcome, or has left. */
    OVER
  }

  private final Context context;

  private final String ifBroken;
  private final @Nullable Function<LogReader, Future<?>> reopen;
  private final OutageTimer outage = new OutageTimer();

  // All are guarded by this, which is never held while a handler runs.
  private State state = State.WAITING;
  private @Nullable HttpClientResponse response;
  private long demand = Long.MAX_VALUE;
  private @Nullable String attempt;
  private long openedNanos;
  private long position;
  private long delivered;
  private @Nullable Throwable failure;
  private @Nullable Handler<Buffer> onBytes;
  private @Nullable Handler<Void> onEnd;
  private @Nullable Handler<Throwable> onFailure;

  /**
   * {@code reopen} must open the log again and call {@link #readFrom}. If it is null, a break is
   * final.
   */
  LogReader(Context context, String ifBroken, @Nullable Function<LogReader, Future<?>> reopen) {
    this.context = context;
    this.ifBroken = ifBroken;
    this.reopen = reopen;
  }

  /** Call it on the response's context, before any of its body is delivered. */
  void readFrom(HttpClientResponse opened) {
    opened
        .pause()
        .handler(bytes -> deliver(opened, bytes))
        .endHandler(end -> finish(null))
        .exceptionHandler(cause -> recover(opened, cause));
    State found;
    long wanted;
    synchronized (this) {
      // A log begins with the latest attempt, which may be a new one by now.
      String first = opened.getHeader(Failover.ATTEMPT_HEADER);
      delivered = Objects.equals(attempt, first) ? delivered : 0;
      attempt = first;
      position = 0;
      openedNanos = System.nanoTime();
      response = opened;
      found = state;
      wanted = demand;
    }
    if (found == State.OVER) {
      hangUp(opened);
    } else if (found == State.READING && wanted > 0) {
      opened.fetch(wanted);
    }
  }

  @Override
  public ReadStream<Buffer> handler(@Nullable Handler<Buffer> handler) {
    if (handler == null) {
      leave();
      return this;
    }
    HttpClientResponse starting = null;
    long wanted;
    synchronized (this) {
      onBytes = handler;
      wanted = demand;
      if (state == State.WAITING) {
        state = State.READING;
        starting = response;
      }
    }
    if (starting != null && wanted > 0) {
      starting.fetch(wanted);
    }
    return this;
  }

  @Override
  public ReadStream<Buffer> pause() {
    HttpClientResponse source;
    synchronized (this) {
      demand = 0;
      source = state == State.READING ? response : null;
    }
    if (source != null) {
      source.pause();
    }
    return this;
  }

  @Override
  public ReadStream<Buffer> resume() {
    return fetch(Long.MAX_VALUE);
  }

  @Override
  public ReadStream<Buffer> fetch(long amount) {
    if (amount < 0) {
      throw new IllegalArgumentException("cannot fetch " + amount + " buffers");
    }
    HttpClientResponse source;
    synchronized (this) {
      demand += Math.min(amount, Long.MAX_VALUE - demand);
      source = state == State.READING ? response : null;
    }
    if (source != null && amount > 0) {
      source.fetch(amount);
    }
    return this;
  }

  @Override
  public synchronized ReadStream<Buffer> endHandler(@Nullable Handler<Void> handler) {
    onEnd = handler;
    context.runOnContext(now -> report());
    return this;
  }

  @Override
  public synchronized ReadStream<Buffer> exceptionHandler(@Nullable Handler<Throwable> handler) {
    onFailure = handler;
    context.runOnContext(now -> report());
    return this;
  }

  /** Passes over what was delivered before a break. */
  private void deliver(HttpClientResponse from, Buffer bytes) {
    Handler<Buffer> handler;
    int seen;
    synchronized (this) {
      handler = state == State.READING && from.equals(response) ? onBytes : null;
      if (handler == null) {
        return;
      }
      seen = (int) Math.min(delivered - position, bytes.length());
      position += bytes.length();
      if (seen < bytes.length()) {
        delivered = position;
        demand -= demand == Long.MAX_VALUE || demand == 0 ? 0 : 1;
        outage.reset();
      }
    }
    if (seen == bytes.length()) {
      from.fetch(1);
    } else {
      handler.handle(seen == 0 ? bytes : bytes.slice(seen, bytes.length()));
    }
  }

  private void recover(HttpClientResponse broken, Throwable cause) {
    boolean goesOn;
    synchronized (this) {
      if (!broken.equals(response) || !isOpen()) {
        return;
      }
      response = null;
      // A quiet job's log may have been open for long, so this is a new outage.
      if (System.nanoTime() - openedNanos > Failover.MAX_OUTAGE.toNanos()) {
        outage.reset();
      }
      goesOn = outage.isShorterThan(Failover.MAX_OUTAGE);
    }
    Function<LogReader, Future<?>> again = reopen;
    if (again != null && goesOn) {
      context
          .owner()
          .timer(Failover.PAUSE.toMillis())
          .compose(due -> again.apply(this))
          .onFailure(this::finish);
    } else {
      finish(cause);
    }
  }

  private void finish(@Nullable Throwable cause) {
    synchronized (this) {
      if (isOpen()) {
        state = cause == null ? State.ENDED : State.FAILED;
        failure =
            cause == null ? null : new EdgewiseException(503, ifBroken + ": " + cause.getMessage());
      }
    }
    report();
  }

  private void report() {
    Runnable outcome;
    synchronized (this) {
      Handler<Void> ended = onEnd;
      Handler<Throwable> failed = onFailure;
      Throwable cause = failure;
      if (state == State.ENDED && ended != null) {
        outcome = () -> ended.handle(null);
      } else if (state == State.FAILED && failed != null) {
        outcome = () -> failed.handle(cause);
      } else {
        return;
      }
      state = State.OVER;
    }
    outcome.run();
  }

  /** Hangs up, so that the node stops following the job for nobody. */
  private void leave() {
    HttpClientResponse source;
    synchronized (this) {
      if (!isOpen()) {
        return;
      }
      state = State.OVER;
      source = response;
    }
    if (source != null) {
      hangUp(source);
    }
  }

  private static void hangUp(HttpClientResponse source) {
    source.request().reset();
    // A response that had arrived whole keeps its connection, which must not stay paused.
    source.resume();
  }

  private boolean isOpen() {
    return state == State.WAITING || state == State.READING;
  }
}
