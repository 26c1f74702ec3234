package dev.edgewise.api;

import dev.edgewise.api.internal.client.AsyncHttp;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.format.Json;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import org.jspecify.annotations.Nullable;

/** Requests over HTTP whose bodies and answers are JSON. */
final class JsonCalls {
  private static final int DIAL_TIMEOUT_MS = 10_000;

  /** Longer than a node holds the answer to any of them. */
  private static final int ANSWER_TIMEOUT_MS = 60_000;

  /** Enough that some long waits leave room for the other requests. */
  private static final int MAX_CONNECTIONS = 80;

  private static final int MAX_WAITING = 1_024;

  private final AsyncHttp http;

  JsonCalls(Vertx vertx, Endpoint node) {
    this.http =
        new AsyncHttp(
            vertx,
            node,
            new HttpClientOptions().setConnectTimeout(DIAL_TIMEOUT_MS),
            new PoolOptions().setHttp1MaxSize(MAX_CONNECTIONS).setMaxWaitQueueSize(MAX_WAITING),
            EdgewiseException::new);
  }

  <T> Future<T> call(HttpMethod method, String route, @Nullable Object body, Class<T> answer) {
    Buffer bytes = body == null ? Buffer.buffer() : Buffer.buffer(Json.bytes(body));
    return http.call(
        method, route, request -> request.idleTimeout(ANSWER_TIMEOUT_MS).send(bytes), answer);
  }

  Future<Void> close() {
    return http.close();
  }
}
