package dev.edgewise.api.internal.client;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.TrustOptions;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** HTTP to one node on Vert.x, for callers that must not block. No answer counts as status 503. */
public final class AsyncHttp {
  private final NodeUrl url;
  private final String authorization;
  private final HttpClientAgent http;
  private final Failures<?> failures;

  public AsyncHttp(
      Vertx vertx,
      Endpoint node,
      HttpClientOptions options,
      PoolOptions pool,
      Failures<?> failures) {
    this.url = node.url();
    this.authorization = node.authorization();
    this.failures = failures;
    this.http = vertx.createHttpClient(options.setTrustOptions(trust(node)), pool);
  }

  /** Sends a request, and reads its answer as JSON. */
  public <T> Future<T> call(
      HttpMethod method,
      String target,
      Function<HttpClientRequest, Future<HttpClientResponse>> send,
      Class<T> answer) {
    return exchange(method, target, send, HttpClientResponse::body, "cannot reach " + url)
        .map(body -> failures.read(url, body.getBytes(), answer));
  }

  /**
   * Sends a request, and hands a successful answer to {@code receive}.
   *
   * @param ifBroken starts the message if the exchange does not reach its end
   */
  public <T> Future<T> exchange(
      HttpMethod method,
      String target,
      Function<HttpClientRequest, Future<HttpClientResponse>> send,
      Function<HttpClientResponse, Future<T>> receive,
      String ifBroken) {
    RequestOptions options =
        new RequestOptions()
            .setMethod(method)
            .setAbsoluteURI(url + target)
            .putHeader(HttpHeaders.AUTHORIZATION, authorization);
    return http.request(options)
        .compose(
            request ->
                send.apply(request)
                    .compose(response -> outcome(response, receive))
                    .compose(outcome -> outcome, broken -> unanswered(ifBroken, broken, true)),
            refused -> unanswered(ifBroken, refused, false));
  }

  private <T> Future<T> unanswered(String ifBroken, Throwable cause, boolean mayHaveArrived) {
    return Future.failedFuture(
        Unanswered.mark(failures.of(503, ifBroken + ": " + cause.getMessage()), mayHaveArrived));
  }

  public Future<Void> close() {
    return http.close();
  }

  static @Nullable TrustOptions trust(Endpoint node) {
    return node.authority() == null ? null : TrustOptions.wrap(Trust.of(node.authority()));
  }

  /** The outer future fails if the connection does, and the inner one if the node refuses. */
  private <T> Future<Future<T>> outcome(
      HttpClientResponse response, Function<HttpClientResponse, Future<T>> receive) {
    int status = response.statusCode();
    return status / 100 == 2
        ? receive.apply(response).map(value -> Future.succeededFuture(value))
        : response
            .body()
            .map(body -> Future.failedFuture(failures.refusal(url, status, body.getBytes())));
  }
}
