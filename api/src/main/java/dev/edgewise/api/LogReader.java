package dev.edgewise.api;

import io.vertx.core.Context;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.streams.ReadStream;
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
  private final HttpClientResponse response;
  private final String ifBroken;

  // All are guarded by this, which is never held while a handler runs.
  private State state = State.WAITING;
  private long demandAtStart = Long.MAX_VALUE;
  private @Nullable Throwable failure;
  private @Nullable Handler<Buffer> onBytes;
  private @Nullable Handler<Void> onEnd;
  private @Nullable Handler<Throwable> onFailure;

  /** Call it on the response's context, before any of its body is delivered. */
  LogReader(Context context, HttpClientResponse response, String ifBroken) {
    this.context = context;
    this.response = response;
    this.ifBroken = ifBroken;
    response
        .pause()
        .handler(this::deliver)
        .endHandler(end -> finish(null))
        .exceptionHandler(this::finish);
  }

  @Override
  public ReadStream<Buffer> handler(@Nullable Handler<Buffer> handler) {
    if (handler == null) {
      leave();
      return this;
    }
    long demand = 0;
    synchronized (this) {
      onBytes = handler;
      if (state == State.WAITING) {
        state = State.READING;
        demand = demandAtStart;
      }
    }
    return fetch(demand);
  }

  @Override
  public ReadStream<Buffer> pause() {
    synchronized (this) {
      demandAtStart = 0;
      if (state != State.READING) {
        return this;
      }
    }
    response.pause();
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
    synchronized (this) {
      demandAtStart += Math.min(amount, Long.MAX_VALUE - demandAtStart);
      if (state != State.READING || amount == 0) {
        return this;
      }
    }
    response.fetch(amount);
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

  private void deliver(Buffer bytes) {
    Handler<Buffer> handler;
    synchronized (this) {
      handler = state == State.READING ? onBytes : null;
    }
    if (handler != null) {
      handler.handle(bytes);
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
    synchronized (this) {
      if (!isOpen()) {
        return;
      }
      state = State.OVER;
    }
    response.request().reset();
    // A response that had arrived whole keeps its connection, which must not stay paused.
    response.resume();
  }

  private boolean isOpen() {
    return state == State.WAITING || state == State.READING;
  }
}
