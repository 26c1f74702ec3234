package dev.edgewise.node.http;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Wire;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;

/** Writes JSON answers and {@code application/problem+json} refusals. */
public final class Answers {
  private record Problem(String title, int status, String detail) {}

  private Answers() {}

  static void json(RoutingContext request, int status, Object body) {
    request
        .response()
        .setStatusCode(status)
        .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
        .end(Buffer.buffer(Wire.bytes(body)));
  }

  /** Sends the value as a 200, or fails the request. */
  static void json(RoutingContext request, Future<?> body) {
    body.onComplete(value -> json(request, 200, value), request::fail);
  }

  public static void problem(HttpServerResponse response, EdgewiseException refusal) {
    if (response.closed() || response.ended()) {
      return;
    }
    if (response.headWritten()) {
      // Too late for a status. Breaking off at least keeps the reader from taking a part for the
      // whole.
      response.reset();
      return;
    }
    if (refusal.isRetryable()) {
      response.putHeader("Retry-After", "1");
    }
    if (refusal.status() == 401) {
      response.putHeader("WWW-Authenticate", "Bearer");
    }
    Problem problem =
        new Problem(
            HttpResponseStatus.valueOf(refusal.status()).reasonPhrase(),
            refusal.status(),
            refusal.getMessage());
    response
        .setStatusCode(refusal.status())
        .putHeader(HttpHeaders.CONTENT_TYPE, "application/problem+json")
        .end(Buffer.buffer(Wire.bytes(problem)));
  }
}
