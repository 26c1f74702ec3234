package dev.edgewise.node.server.http;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Wire;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;

/** Writes {@code application/problem+json} refusals. */
public final class Responses {
  private record Problem(String title, int status, String detail) {}

  private Responses() {}

  /** Refuses what Vert.x could not read as HTTP. It then closes the connection. */
  public static void unreadable(HttpServerRequest request) {
    Throwable cause = request.decoderResult().cause();
    int status =
        cause instanceof TooLongHttpLineException
            ? 414
            : cause instanceof TooLongHttpHeaderException ? 431 : 400;
    problem(
        request.response(),
        new EdgewiseException(
            status,
            status == 400 ? "the request is not valid HTTP" : String.valueOf(cause.getMessage())));
  }

  public static void problem(HttpServerResponse response, EdgewiseException refusal) {
    if (response.closed() || response.ended()) {
      return;
    }
    if (response.headWritten()) {
      // Too late for a status. A reset keeps the client from taking a part for the whole answer.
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
