package dev.edgewise.node.bus;

import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.JobQuery;
import dev.edgewise.node.access.Lobby;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.internal.VertxInternal;
import io.vertx.core.internal.VertxWrapper;
import io.vertx.core.internal.net.NetServerInternal;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.ext.bridge.BridgeEventType;
import io.vertx.ext.bridge.BridgeOptions;
import io.vertx.ext.bridge.PermittedOptions;
import io.vertx.ext.eventbus.bridge.tcp.BridgeEvent;
import io.vertx.ext.eventbus.bridge.tcp.TcpEventBusBridge;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Vert.x's TCP event-bus bridge, opened for this node's own addresses and nothing else. */
public final class Bridge {
  private static final List<String> ADDRESSES =
      List.of(
          Addresses.SUBMIT,
          Addresses.GET,
          Addresses.CANCEL,
          Addresses.BARRIER,
          Addresses.UPLINK_ATTACH,
          Addresses.UPLINK_REPORT);
  private static final long REPLY_TIMEOUT_MILLIS = JobQuery.MAX_WAIT.plusSeconds(30).toMillis();

  private Bridge() {}

  /** Returns the listening server. */
  public static Future<NetServer> listen(
      Vertx vertx, String node, NetServerOptions address, Lobby lobby) {
    BridgeOptions permitted = new BridgeOptions();
    ADDRESSES.stream()
        .flatMap(plain -> Stream.of(plain, Addresses.on(node, plain)))
        .forEach(open -> permitted.addInboundPermitted(new PermittedOptions().setAddress(open)));

    // The bridge hides its server, so it has no way to limit a frame or to tell its port. Handing
    // it a server of ours gives both.
    NetServer server = vertx.createNetServer(address);
    Vertx lender =
        new VertxWrapper((VertxInternal) vertx) {
          @Override
          public NetServerInternal createNetServer(NetServerOptions ignored) {
            return (NetServerInternal) server;
          }
        };
    TcpEventBusBridge bridge = TcpEventBusBridge.create(lender, permitted, address, Bridge::screen);
    Handler<NetSocket> serve = server.exceptionHandler(failedHandshake -> {}).connectHandler();
    server.connectHandler(socket -> serve.handle(FrameGuard.install(socket, lobby)));
    return bridge.listen().map(server);
  }

  private static void screen(BridgeEvent event) {
    if (event.type() != BridgeEventType.SEND) {
      event.complete(event.type() == BridgeEventType.SOCKET_PING);
      return;
    }
    JsonObject frame = event.getRawMessage();

    // Only ours are passed on: the bridge reads other headers as delivery options.
    JsonObject headers =
        new JsonObject()
            .put("localOnly", true)
            .put("timeout", REPLY_TIMEOUT_MILLIS)
            .put(Verbatim.NAME, "");
    if (frame.getValue("headers") instanceof JsonObject given) {
      if (given.getValue(Addresses.WAIT) instanceof String hold) {
        headers.put(Addresses.WAIT, hold);
      }
      Optional.ofNullable(FrameHead.authorization(given.getMap()))
          .ifPresent(token -> headers.put(Addresses.AUTHORIZATION, token));
    }
    frame.put("headers", headers);
    event.complete(true);
  }
}
