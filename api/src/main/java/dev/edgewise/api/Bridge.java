package dev.edgewise.api;

import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.client.NodeUrl;
import dev.edgewise.api.internal.format.Durations;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.TrustOptions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Requests and replies through a node's TCP bridge, on a connection that is made when needed. */
final class Bridge {
  /** A call counts as at least 4 KiB of this, so 16,384 small ones can be open. */
  static final int MAX_OPEN_BYTES = 64 << 20;

  static final int MIN_CALL_BYTES = 4 << 10;

  // Longer than the node's own 30 s, whose refusal says more than our timeout could.
  private static final Duration PATIENCE = Duration.ofSeconds(40);

  private final Vertx vertx;
  private final NodeUrl url;
  private final String authorization;
  private final BridgeDialler dialler;
  private final Semaphore room = new Semaphore(MAX_OPEN_BYTES);
  private final AtomicLong lastCall = new AtomicLong();
  private @Nullable Connection connection; // Guarded by this.
  private boolean closed; // Guarded by this.

  private record Call(String jobId, CompletableFuture<Job> answer) {}

  Bridge(Vertx vertx, NodeUrl url, String authorization, @Nullable TrustOptions trust) {
    this.vertx = vertx;
    this.url = url;
    this.authorization = authorization;
    this.dialler = new BridgeDialler(vertx, url, authorization, trust);
  }

  Future<?> open() {
    return connection().socket;
  }

  /** Sends one request; {@code hold} is how long the node may keep the answer back on purpose. */
  Future<Job> request(String address, String jobId, Object body, Duration hold) {
    String replyAddress = Long.toString(lastCall.incrementAndGet());
    Map<String, String> headers =
        address.equals(Addresses.SUBMIT) && !hold.isZero()
            ? Map.of(Addresses.AUTHORIZATION, authorization, Addresses.WAIT, Durations.format(hold))
            : Map.of(Addresses.AUTHORIZATION, authorization);
    Buffer frame = BridgeFrames.request(address, replyAddress, headers, body);
    if (frame.length() > Wire.MAX_REQUEST_BYTES) {
      return refuse(
          413, "job " + jobId + " is larger than " + new ByteSize(Wire.MAX_REQUEST_BYTES));
    }
    int cost = Math.max(frame.length(), MIN_CALL_BYTES);
    // A client that is full of waits must still be able to cancel what it waits for.
    int spare = address.equals(Addresses.CANCEL) ? 0 : MAX_OPEN_BYTES / 64;
    if (room.availablePermits() < cost + spare || !room.tryAcquire(cost)) {
      return refuse(429, "this client has too many calls open; let some finish first");
    }
    Call call = new Call(jobId, new CompletableFuture<>());
    Connection carrier = connection();
    long timer = vertx.setTimer(hold.plus(PATIENCE).toMillis(), id -> carrier.drop("it is silent"));
    carrier.send(replyAddress, call, frame);
    return Future.fromCompletionStage(call.answer(), vertx.getOrCreateContext())
        .andThen(
            done -> {
              vertx.cancelTimer(timer);
              room.release(cost);
            });
  }

  Future<Void> close() {
    Connection last;
    synchronized (this) {
      closed = true;
      last = connection;
    }
    if (last != null) {
      last.drop("the client was closed");
    }
    return dialler.close();
  }

  private synchronized Connection connection() {
    if (connection == null || connection.failure != null) {
      connection =
          new Connection(
              closed
                  ? Future.failedFuture(new IllegalStateException("the client was closed"))
                  : dialler.dial());
      connection.listen();
    }
    return connection;
  }

  private static Future<Job> refuse(int status, String detail) {
    return Future.failedFuture(new EdgewiseException(status, detail));
  }

  /** One socket and the calls that wait on it. They end together. */
  private final class Connection {
    final Future<NetSocket> socket;
    final Map<String, Call> calls = new ConcurrentHashMap<>();
    volatile @Nullable Throwable failure;

    Connection(Future<NetSocket> socket) {
      this.socket = socket;
    }

    void listen() {
      socket
          .onFailure(this::fail)
          .onSuccess(
              open ->
                  open.handler(BridgeFrames.parser(this::receive, this::drop))
                      .exceptionHandler(broken -> drop(broken.toString()))
                      .closeHandler(nothing -> drop("the connection was closed")));
    }

    void send(String replyAddress, Call call, Buffer frame) {
      calls.put(replyAddress, call);
      Throwable earlier = failure;
      if (earlier != null) {
        fail(earlier);
      } else {
        socket.onSuccess(open -> open.write(frame).onFailure(broken -> drop(broken.toString())));
      }
    }

    private void receive(BridgeFrames.Reply reply) {
      if (reply.address() == null) {
        // The bridge does not say which request it turned down.
        drop("the bridge said: " + reply.message());
        return;
      }
      Call call = calls.remove(reply.address());
      if (call != null && reply.body() != null) {
        call.answer().complete(reply.body());
      } else if (call != null) {
        call.answer().completeExceptionally(reply.refusal());
      }
    }

    void drop(String cause) {
      fail(new EdgewiseException(503, "no answer from " + url + ": " + cause));
      socket.onSuccess(NetSocket::close);
    }

    private void fail(Throwable cause) {
      failure = cause;
      for (String replyAddress : List.copyOf(calls.keySet())) {
        Call call = calls.remove(replyAddress);
        if (call != null) {
          call.answer()
              .completeExceptionally(
                  cause instanceof EdgewiseException refusal
                      ? new EdgewiseException(
                          refusal.status(), "job " + call.jobId() + ": " + refusal.getMessage())
                      : cause);
        }
      }
    }
  }
}
