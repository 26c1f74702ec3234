package dev.edgewise.api;

import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.Answers;
import dev.edgewise.api.internal.client.NodeUrl;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.TrustOptions;
import org.jspecify.annotations.Nullable;

/** Opens sockets to a node's bridge. It asks for the port each time, as a restart may move it. */
final class BridgeDialler {
  private static final int TIMEOUT_MS = 10_000;

  private final NodeUrl url;
  private final String host;
  private final String authorization;
  private final HttpClientAgent http;
  private final NetClient tcp;

  BridgeDialler(Vertx vertx, NodeUrl url, String authorization, @Nullable TrustOptions trust) {
    this.url = url;
    this.host = url.host().replaceAll("[\\[\\]]", "");
    this.authorization = authorization;
    http =
        vertx.createHttpClient(new HttpClientOptions().setKeepAlive(false).setTrustOptions(trust));
    tcp =
        vertx.createNetClient(
            new NetClientOptions()
                .setConnectTimeout(TIMEOUT_MS)
                .setSsl(url.tls())
                .setTrustOptions(trust)
                .setHostnameVerificationAlgorithm("HTTPS"));
  }

  /** Fails with an {@link EdgewiseException} only. */
  Future<NetSocket> dial() {
    RequestOptions request =
        new RequestOptions()
            .setAbsoluteURI(url + "/v1/node")
            .putHeader(Addresses.AUTHORIZATION, authorization)
            .setConnectTimeout(TIMEOUT_MS)
            .setIdleTimeout(TIMEOUT_MS);
    return http.request(request)
        .compose(open -> open.send().compose(this::bridgePort))
        .compose(port -> tcp.connect(port, host))
        .recover(
            failure ->
                Future.failedFuture(
                    failure instanceof EdgewiseException
                        ? failure
                        : new EdgewiseException(
                            503, "cannot reach " + url + ": " + failure.getMessage())));
  }

  Future<Void> close() {
    return Future.join(http.close(), tcp.close()).mapEmpty();
  }

  private Future<Integer> bridgePort(HttpClientResponse response) {
    return response
        .body()
        .map(
            body -> {
              if (response.statusCode() != 200) {
                throw Answers.refusal(url, response.statusCode(), body.getBytes());
              }
              return Answers.read(url, body.getBytes(), NodeInfo.class).bridgePort();
            });
  }
}
