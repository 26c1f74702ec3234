package dev.edgewise.api;

import dev.edgewise.api.internal.client.AsyncHttp;
import dev.edgewise.api.internal.client.BridgeClient;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.api.internal.format.Json;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** The client's requests about jobs. It limits how many are open, and connects when needed. */
final class JobRequests {
  /** A call counts as at least 4 KiB of this, so 16,384 small ones can be open. */
  static final int MAX_OPEN_BYTES = 64 << 20;

  static final int MIN_CALL_BYTES = 4 << 10;

  // Longer than the node's own 30 s, whose refusal says more than our timeout could.
  private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(40);
  private static final int DIAL_TIMEOUT_MS = 10_000;

  private final Vertx vertx;
  private final AsyncHttp http;
  private final BridgeClient<Job> bridge;
  private final Semaphore room = new Semaphore(MAX_OPEN_BYTES);

  private BridgeClient<Job>.@Nullable Connection connection; // Guarded by this.
  private boolean closed; // Guarded by this.

  JobRequests(Vertx vertx, Endpoint node) {
    this.vertx = vertx;
    HttpClientOptions once =
        new HttpClientOptions().setKeepAlive(false).setConnectTimeout(DIAL_TIMEOUT_MS);
    this.http = new AsyncHttp(vertx, node, once, new PoolOptions(), EdgewiseException::new);
    this.bridge =
        new BridgeClient<>(
            vertx, node, Duration.ofMillis(DIAL_TIMEOUT_MS), Job.class, EdgewiseException::new);
  }

  Future<?> open() {
    return connection().opened();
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
    BridgeClient<Job>.Connection used = connection();
    return Future.fromCompletionStage(
            used.send(frame, hold.plus(ANSWER_TIMEOUT)), vertx.getOrCreateContext())
        .andThen(done -> room.release(cost))
        .recover(
            cause ->
                cause.equals(used.failure()) && cause instanceof EdgewiseException lost
                    ? refuse(lost.status(), "job " + jobId + ": " + lost.getMessage())
                    : Future.failedFuture(cause));
  }

  Future<Void> close() {
    BridgeClient<Job>.Connection last;
    synchronized (this) {
      closed = true;
      last = connection;
    }
    if (last != null) {
      last.drop("the client was closed");
    }
    return Future.join(http.close(), bridge.close()).mapEmpty();
  }

  private synchronized BridgeClient<Job>.Connection connection() {
    if (connection == null || connection.failure() != null) {
      connection = bridge.connect(bridgePort());
    }
    return connection;
  }

  /** Asked for each connection, as a restart may move it. */
  private Future<Integer> bridgePort() {
    return closed
        ? Future.failedFuture(new IllegalStateException("the client was closed"))
        : http.call(
                HttpMethod.GET,
                "/v1/node",
                request -> request.idleTimeout(DIAL_TIMEOUT_MS).send(),
                NodeInfo.class)
            .map(NodeInfo::bridgePort);
  }

  private static Future<Job> refuse(int status, String detail) {
    return Future.failedFuture(new EdgewiseException(status, detail));
  }
}
