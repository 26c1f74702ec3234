package dev.edgewise.node;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.bus.Bridge;
import dev.edgewise.node.config.NodeConfig;
import dev.edgewise.node.http.Answers;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.NetServerOptions;

/** The two ports that clients use. They open first, as their numbers go into the node's profile. */
final class Doors {

  private final String host;
  private Handler<HttpServerRequest> router =
      request ->
          Answers.problem(request.response(), new EdgewiseException(503, "the node is starting"));
  private int httpPort;
  private int bridgePort;

  private Doors(String host) {
    this.host = host;
  }

  /** Call it on the node's loop, where requests will then arrive. */
  static Future<Doors> open(Vertx vertx, NodeConfig config) {
    Doors doors = new Doors(config.bind());
    HttpServerOptions http =
        new HttpServerOptions()
            .setHost(config.bind())
            .setPort(config.httpPort())
            .setHttp2ClearTextEnabled(false)
            .setTcpKeepAlive(true);
    NetServerOptions bridge =
        new NetServerOptions()
            .setHost(config.bind())
            .setPort(config.bridgePort())
            .setTcpKeepAlive(true);
    return vertx
        .createHttpServer(http)
        .requestHandler(request -> doors.router.handle(request))
        .listen()
        .recover(failure -> cannotListen(config.bind(), config.httpPort(), "httpPort", failure))
        .onSuccess(server -> doors.httpPort = server.actualPort())
        .compose(
            server ->
                Bridge.listen(vertx, config.name(), bridge)
                    .recover(
                        failure ->
                            cannotListen(
                                config.bind(), config.bridgePort(), "bridgePort", failure)))
        .onSuccess(server -> doors.bridgePort = server.actualPort())
        .map(doors);
  }

  void route(Handler<HttpServerRequest> ready) {
    router = ready;
  }

  String url() {
    return "http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + httpPort;
  }

  int bridgePort() {
    return bridgePort;
  }

  private static <T> Future<T> cannotListen(String host, int port, String key, Throwable failure) {
    return Future.failedFuture(
        new StartupException(
            "cannot listen on %s:%d (bind, %s): %s"
                .formatted(host, port, key, failure.getMessage()),
            failure));
  }
}
