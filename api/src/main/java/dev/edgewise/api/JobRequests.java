package dev.edgewise.api;

import dev.edgewise.api.internal.client.AsyncHttp;
import dev.edgewise.api.internal.client.BridgeClient;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.client.Failover;
import dev.edgewise.api.internal.client.Unanswered;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.api.internal.format.Json;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The client's requests about jobs. It limits how many are open, connects when needed, and sends a
 * submission again if its answer was lost and there is no other node to turn to.
 */
final class JobRequests {
  /** A call counts as at least 4 KiB of this, so 16,384 small ones can be open. */
  static final int MAX_OPEN_BYTES = 64 << 20;

  static final int MIN_CALL_BYTES = 4 << 10;

  // Longer than the node's own 30 s, whose refusal says more than our timeout could.
  private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(40);
  private static final int DIAL_TIMEOUT_MS = 10_000;

  /** Half a minute in all, which lets a node restart. */
  private static final List<Long> RESEND_DELAYS_MS =
      Stream.concat(Stream.of(50L, 200L, 750L), Collections.nCopies(29, 1_000L).stream()).toList();

  /** A connection, and the node that it leads to. */
  private record Link(Future<NodeInfo> node, BridgeClient<Job>.Connection connection) {
    boolean endedBy(Throwable cause) {
      return cause.equals(connection.failure());
    }
  }

  private record Call(String jobId, BridgeClient.Frame frame, Duration timeout, Context caller) {
    Future<Job> sendOn(Link link) {
      return Future.fromCompletionStage(link.connection().send(frame, timeout), caller);
    }

    Future<Job> fail(EdgewiseException lost) {
      return Future.failedFuture(
          new EdgewiseException(lost.status(), "job " + jobId + ": " + lost.getMessage())
              .initCause(lost.getCause()));
    }

    Future<Job> fail(int status, String detail) {
      return refuse(status, "job " + jobId + ": " + detail);
    }
  }

  /** Ids are unique for each home, so another node would make a second job. */
  private static final class OtherNode extends RuntimeException {
    OtherNode(String home, String found) {
      super("the answer of %s was lost, and %s now has its address".formatted(home, found));
    }
  }

  private final Vertx vertx;
  private final boolean isOnlyNode;
  private final int dialTimeoutMs;
  private final AsyncHttp http;
  private final BridgeClient<Job> bridge;
  private final Semaphore room = new Semaphore(MAX_OPEN_BYTES);

  private @Nullable Link link; // Guarded by this.
  private boolean closed; // Guarded by this.

  JobRequests(Vertx vertx, Endpoint node, boolean isOnlyNode) {
    this.vertx = vertx;
    this.isOnlyNode = isOnlyNode;
    this.dialTimeoutMs = isOnlyNode ? DIAL_TIMEOUT_MS : (int) Failover.PROBE_TIMEOUT.toMillis();
    HttpClientOptions once =
        new HttpClientOptions().setKeepAlive(false).setConnectTimeout(dialTimeoutMs);
    this.http = new AsyncHttp(vertx, node, once, new PoolOptions(), EdgewiseException::new);
    this.bridge =
        new BridgeClient<>(
            vertx, node, Duration.ofMillis(dialTimeoutMs), Job.class, EdgewiseException::new);
  }

  /** Connects unless it is connected, and returns what the node said of itself then. */
  Future<NodeInfo> open() {
    Link used = link();
    Future<NodeInfo> opened = used.connection().opened().compose(socket -> used.node());
    return Future.fromCompletionStage(opened.toCompletionStage(), vertx.getOrCreateContext());
  }

  /** Drops the connection if its node has frozen or lost power, neither of which closes it. */
  synchronized void checkLiveness() {
    Link used = link;
    if (used != null && used.connection().failure() == null) {
      describeNode()
          .onFailure(
              failure -> {
                if (Unanswered.caused(failure)) {
                  used.connection().drop("it is silent");
                }
              });
    }
  }

  /** Sends one request; {@code hold} is how long the node may keep the answer back on purpose. */
  Future<Job> request(String address, String jobId, Object body, Duration hold) {
    boolean holds = address.equals(BridgeClient.SUBMIT) && !hold.isZero();
    BridgeClient.Frame frame = bridge.frame(address, body, holds ? Durations.format(hold) : null);
    if (frame.bytes().length() > Json.MAX_REQUEST_BYTES) {
      return refuse(
          413, "job " + jobId + " is larger than " + new ByteSize(Json.MAX_REQUEST_BYTES));
    }
    int cost = Math.max(frame.bytes().length(), MIN_CALL_BYTES);
    // A client that is full of waits must still be able to cancel what it waits for.
    int spare = address.equals(BridgeClient.CANCEL) ? 0 : MAX_OPEN_BYTES / 64;
    if (room.availablePermits() < cost + spare || !room.tryAcquire(cost)) {
      return refuse(429, "this client has too many calls open; let some finish first");
    }
    Call call = new Call(jobId, frame, hold.plus(ANSWER_TIMEOUT), vertx.getOrCreateContext());
    Link used = link();
    return call.sendOn(used)
        .recover(
            cause -> {
              if (!used.endedBy(cause) || !(cause instanceof EdgewiseException lost)) {
                return Future.failedFuture(cause);
              }
              return isOnlyNode
                      && address.equals(BridgeClient.SUBMIT)
                      && used.connection().broke()
                      && used.node().succeeded()
                  ? resend(call, used.node().result().name(), lost, 0)
                  : call.fail(lost);
            })
        .andThen(done -> room.release(cost));
  }

  /** Repeats a submission that {@code home} may have accepted. Its id makes that safe. */
  private Future<Job> resend(Call call, String home, EdgewiseException last, int tries) {
    if (tries == RESEND_DELAYS_MS.size() || isClosed()) {
      return call.fail(503, isClosed() ? "the client was closed" : last.getMessage());
    }
    return vertx
        .timer(RESEND_DELAYS_MS.get(tries))
        .transform(due -> isClosed() ? Future.<Job>failedFuture(last) : sendTo(home, call))
        .recover(
            cause -> {
              if (cause instanceof OtherNode other) {
                return call.fail(503, String.valueOf(other.getMessage()));
              }
              return cause instanceof EdgewiseException refusal && refusal.isRetryable()
                  ? resend(call, home, refusal, tries + 1)
                  : Future.failedFuture(cause);
            });
  }

  private Future<Job> sendTo(String home, Call call) {
    Link next = link();
    return Future.fromCompletionStage(next.node().toCompletionStage(), call.caller())
        .compose(
            node ->
                node.name().equals(home)
                    ? call.sendOn(next)
                    : Future.failedFuture(new OtherNode(home, node.name())));
  }

  Future<Void> close() {
    Link last;
    synchronized (this) {
      closed = true;
      last = link;
    }
    if (last != null) {
      last.connection().drop("the client was closed");
    }
    return Future.join(http.close(), bridge.close()).mapEmpty();
  }

  private synchronized boolean isClosed() {
    return closed;
  }

  private synchronized Link link() {
    if (link == null || link.connection().failure() != null) {
      Future<NodeInfo> node = describeNode();
      link = new Link(node, bridge.connect(node.map(NodeInfo::bridgePort)));
    }
    return link;
  }

  /** Asked for each connection, as a restart may move the bridge's port. */
  synchronized Future<NodeInfo> describeNode() {
    return closed
        ? Future.failedFuture(new IllegalStateException("the client was closed"))
        : http.call(
            HttpMethod.GET,
            "/v1/node",
            request -> request.idleTimeout(dialTimeoutMs).send(),
            NodeInfo.class);
  }

  private static Future<Job> refuse(int status, String detail) {
    return Future.failedFuture(new EdgewiseException(status, detail));
  }
}
