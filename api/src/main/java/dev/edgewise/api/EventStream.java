package dev.edgewise.api;

import dev.edgewise.api.internal.client.EventRequest;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.streams.ReadStream;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Events as a stream. It asks for a page only when the one before has been read, so a paused reader
 * holds one page at most, and nothing at the node.
 */
final class EventStream implements ReadStream<JobEvent> {
  private static final long RETRY_MS = 500;

  /** Half a minute in all, which lets a node restart. */
  private static final int MAX_RETRIES = 60;

  /** The node's answer. */
  record Page(List<JobEvent> events, String cursor) {}

  private final Context context;
  private final Function<EventRequest, Future<Page>> node;
  private final BooleanSupplier clientIsClosed;

  // All are guarded by this, which is never held while a handler runs.
  private final Queue<JobEvent> unread;
  private EventRequest next;
  private long demand = Long.MAX_VALUE;
  private boolean asking;
  private boolean left;
  private @Nullable Throwable failure;
  private @Nullable Handler<JobEvent> onEvent;
  private @Nullable Handler<Throwable> onFailure;

  EventStream(
      Context context,
      Function<EventRequest, Future<Page>> node,
      BooleanSupplier clientIsClosed,
      EventRequest request,
      Page first) {
    this.context = context;
    this.node = node;
    this.clientIsClosed = clientIsClosed;
    this.unread = new ArrayDeque<>(first.events());
    this.next = request.after(first.cursor());
  }

  @Override
  public synchronized ReadStream<JobEvent> handler(@Nullable Handler<JobEvent> handler) {
    onEvent = handler;
    left |= handler == null;
    return fetch(0);
  }

  @Override
  public synchronized ReadStream<JobEvent> pause() {
    demand = 0;
    return this;
  }

  @Override
  public ReadStream<JobEvent> resume() {
    return fetch(Long.MAX_VALUE);
  }

  @Override
  public synchronized ReadStream<JobEvent> fetch(long amount) {
    if (amount < 0) {
      throw new IllegalArgumentException("cannot fetch " + amount + " events");
    }
    demand += Math.min(amount, Long.MAX_VALUE - demand);
    context.runOnContext(now -> drain());
    return this;
  }

  /** The stream has no end. */
  @Override
  public ReadStream<JobEvent> endHandler(@Nullable Handler<Void> handler) {
    return this;
  }

  @Override
  public synchronized ReadStream<JobEvent> exceptionHandler(@Nullable Handler<Throwable> handler) {
    onFailure = handler;
    return fetch(0);
  }

  private void drain() {
    for (Runnable step = nextStep(); step != null; step = nextStep()) {
      try {
        step.run();
      } catch (RuntimeException thrownByHandler) {
        context.runOnContext(now -> drain());
        throw thrownByHandler;
      }
    }
  }

  private synchronized @Nullable Runnable nextStep() {
    Handler<JobEvent> reader = onEvent;
    Handler<Throwable> failed = onFailure;
    Throwable cause = failure;
    if (!left && cause != null && failed != null) {
      left = true;
      return () -> failed.handle(cause);
    }
    if (left || cause != null || asking || reader == null || demand == 0) {
      return null;
    }
    JobEvent event = unread.poll();
    if (event == null) {
      asking = true;
      EventRequest request = next;
      return () -> ask(request, 0);
    }
    demand -= demand == Long.MAX_VALUE ? 0 : 1;
    return () -> reader.handle(event);
  }

  private void ask(EventRequest request, int retries) {
    if (clientIsClosed.getAsBoolean()) {
      fail(new EdgewiseException(503, "the client was closed"));
    } else if (!hasLeft()) {
      node.apply(request)
          .onComplete(
              this::take,
              cause -> {
                if (cause instanceof EdgewiseException refusal
                    && refusal.isRetryable()
                    && retries < MAX_RETRIES
                    && !clientIsClosed.getAsBoolean()) {
                  context.owner().setTimer(RETRY_MS, due -> ask(request, retries + 1));
                } else {
                  fail(cause);
                }
              });
    }
  }

  private synchronized boolean hasLeft() {
    return left;
  }

  private synchronized void take(Page page) {
    asking = false;
    unread.addAll(page.events());
    next = next.after(page.cursor());
    context.runOnContext(now -> drain());
  }

  private synchronized void fail(Throwable cause) {
    failure = cause;
    context.runOnContext(now -> drain());
  }
}
