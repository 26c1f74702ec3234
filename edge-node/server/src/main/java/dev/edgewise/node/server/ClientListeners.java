package dev.edgewise.node.server;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.server.access.PendingConnections;
import dev.edgewise.node.server.access.Tokens;
import dev.edgewise.node.server.bus.BridgeServer;
import dev.edgewise.node.server.bus.BusOperations;
import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.server.http.Responses;
import dev.edgewise.node.support.Hosts;
import dev.edgewise.node.support.StartupException;
import dev.edgewise.node.transport.fleet.NodeIdentity;
import dev.edgewise.node.transport.trust.Crypto;
import io.netty.channel.ChannelHandlerContext;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.impl.ConnectionBase;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The two ports that clients use. They open first, as their numbers go into the node's profile. */
final class ClientListeners {
  private static final Logger LOG = LoggerFactory.getLogger(ClientListeners.class);

  private final PendingConnections pending = new PendingConnections();
  private final BridgeServer bridge = new BridgeServer(pending);
  private final NodeConfig config;
  private final String publicHost;
  private final @Nullable KeyCertOptions tls;
  private final NodeIdentity identity;
  private final Path authorityFile;
  private @Nullable String authorityPem;
  private Handler<HttpServerRequest> router =
      request ->
          Responses.problem(request.response(), new EdgewiseException(503, "the node is starting"));
  private int httpPort;
  private int bridgePort;

  /** Blocks. Off loopback both ports use TLS, and the authority is written out for clients. */
  ClientListeners(NodeConfig config, NodeIdentity identity, Path dataDirectory) throws IOException {
    this.config = config;
    this.identity = identity;
    this.authorityFile = dataDirectory.resolve("ca.pem");
    this.publicHost = config.certificateHosts().get(0);
    if (config.https() || !Hosts.resolve("bind", config.bind()).isLoopbackAddress()) {
      tls = KeyCertOptions.wrap(identity.serverCertificate());
      authorityPem = currentAuthority();
      Files.writeString(authorityFile, authorityPem);
    } else {
      tls = null;
      authorityPem = null;
    }
  }

  /**
   * Blocks, and throws if a port is taken. Two servers of one Vert.x silently share a port, so
   * listening would not fail if the application already uses it.
   */
  void checkPortsAreFree() {
    checkFree(config.httpPort(), "bind or httpPort");
    checkFree(config.bridgePort(), "bind or bridgePort");
  }

  private void checkFree(int port, String keys) {
    try {
      new ServerSocket(port, 1, Hosts.resolve("bind", config.bind())).close();
    } catch (IOException e) {
      throw portRefused(config.bind(), port, keys, e);
    }
  }

  /** Call it on the node's loop, where requests will then arrive. */
  Future<?> open(Vertx vertx) {
    String host = config.bind();
    HttpServerOptions http =
        new HttpServerOptions()
            .setHost(host)
            .setPort(config.httpPort())
            // Or each read of an upload is cut into pieces of 8 KB.
            .setMaxChunkSize(64 << 10)
            .setHttp2ClearTextEnabled(false)
            .setUseAlpn(false);
    NetServerOptions tcp = new NetServerOptions().setHost(host).setPort(config.bridgePort());
    http.setTcpKeepAlive(true).setSsl(tls != null).setKeyCertOptions(tls);
    tcp.setTcpKeepAlive(true).setSsl(tls != null).setKeyCertOptions(tls);
    return vertx
        .createHttpServer(http)
        .exceptionHandler(failedHandshake -> {})
        .connectionHandler(connection -> pending.enter(channelOf(connection)))
        .invalidRequestHandler(Responses::unreadable)
        .requestHandler(
            request -> {
              pending.authenticate(
                  channelOf(request.connection()), request.getHeader(HttpHeaders.AUTHORIZATION));
              router.handle(request);
            })
        .listen()
        .recover(failure -> cannotListen(host, config.httpPort(), "--bind or --http-port", failure))
        .onSuccess(server -> httpPort = server.actualPort())
        .compose(
            server ->
                vertx
                    .createNetServer(tcp)
                    .exceptionHandler(failedHandshake -> {})
                    .connectHandler(bridge::connect)
                    .listen()
                    .recover(
                        failure ->
                            cannotListen(
                                host, config.bridgePort(), "--bind or --bridge-port", failure)))
        .onSuccess(server -> bridgePort = server.actualPort());
  }

  void serve(Handler<HttpServerRequest> ready, BusOperations operations, Tokens tokens) {
    pending.checkWith(tokens);
    bridge.serve(config.name(), operations);
    router = ready;
  }

  String url() {
    return (tls == null ? "http://" : "https://") + Hosts.join(publicHost, httpPort);
  }

  /** Returns what clients must trust; null without TLS. */
  @Nullable String authorityPem() {
    return authorityPem;
  }

  /** Writes the authority out again, if a new roster has brought another certificate for it. */
  void followAuthority(Context loop) {
    String current = currentAuthority();
    if (tls != null && !current.equals(authorityPem)) {
      authorityPem = current;
      loop.executeBlocking(() -> Files.writeString(authorityFile, current))
          .onFailure(
              failure -> LOG.warn("Cannot write {}: {}", authorityFile, failure.getMessage()));
    }
  }

  private String currentAuthority() {
    return Crypto.pem("CERTIFICATE", Crypto.text(identity.authority()));
  }

  int bridgePort() {
    return bridgePort;
  }

  private static ChannelHandlerContext channelOf(HttpConnection connection) {
    return ((ConnectionBase) connection).channelHandlerContext();
  }

  static <T> Future<T> cannotListen(String host, int port, String keys, Throwable failure) {
    return Future.failedFuture(portRefused(host, port, keys, failure));
  }

  private static StartupException portRefused(
      String host, int port, String keys, Throwable failure) {
    return new StartupException(
        "cannot listen on %s: %s; free the port, or change %s"
            .formatted(Hosts.join(host, port), failure.getMessage(), keys),
        failure);
  }
}
