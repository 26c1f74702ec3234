package dev.edgewise.node.server.bus;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Addresses;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.server.access.Caller;
import dev.edgewise.node.server.access.PendingConnections;
import io.vertx.core.Future;
import io.vertx.core.net.NetSocket;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Speaks the protocol of Vert.x's TCP event-bus bridge, for this node's own addresses and nothing
 * else. Vert.x's own server has no limits, logs a malformed frame with its token, and parses each
 * body again on its way through the bus.
 */
public final class BridgeServer {
  private record Pong(String type) {}

  private record Delivery(
      String type, String address, Map<String, String> headers, Object body, boolean send) {}

  /** The address is the request's reply address, if there is one. */
  record Refusal(
      String type,
      @Nullable String address,
      @Nullable String sourceAddress,
      int failureCode,
      String failureType,
      @Nullable String message) {
    static Refusal of(@Nullable BridgeFrame request, int status, @Nullable String message) {
      return new Refusal(
          "err",
          request == null ? null : request.replyAddress(),
          request == null ? null : request.address(),
          status,
          "RECIPIENT_FAILURE",
          message);
    }
  }

  private final PendingConnections pending;
  private final Map<String, BusOperations.Operation> open = new HashMap<>();

  public BridgeServer(PendingConnections pending) {
    this.pending = pending;
  }

  /** Until this is called, every request gets a 503. */
  public void serve(String node, BusOperations operations) {
    open.putAll(operations.byAddress());
    operations.byAddress().forEach((plain, work) -> open.put(Addresses.on(node, plain), work));
  }

  public void connect(NetSocket client) {
    FramedSocket socket = new FramedSocket(client, pending);
    Caller.Channel channel = Caller.Channel.bridge(client.remoteAddress());
    socket.start(json -> receive(socket, channel, json));
  }

  private void receive(FramedSocket socket, Caller.Channel channel, byte[] json) {
    BridgeFrame frame;
    try {
      frame = BridgeFrame.read(json);
    } catch (IllegalArgumentException malformed) {
      socket.refuse(400, String.valueOf(malformed.getMessage()));
      return;
    }
    String authorization = frame.header(Addresses.AUTHORIZATION);
    socket.authenticate(authorization);
    BusOperations.Operation operation =
        "send".equals(frame.type()) ? open.get(frame.address()) : null;
    if ("ping".equals(frame.type())) {
      socket.write(new Pong("pong"));
    } else if (open.isEmpty()) {
      socket.write(Refusal.of(frame, 503, "the node is starting"));
    } else if (operation == null) {
      // The word that bridge clients know.
      socket.write(Refusal.of(frame, 403, "access_denied"));
    } else {
      Future<BusOperations.Answer> answer =
          operation.call(
              new BusOperations.Headers(authorization, frame.header(Addresses.WAIT), channel),
              () -> frame.bodyIn(json));
      reply(socket, frame, answer);
    }
  }

  private static void reply(
      FramedSocket socket, BridgeFrame request, Future<BusOperations.Answer> answer) {
    String address = request.replyAddress();
    if (address == null) {
      return;
    }
    answer.onComplete(
        given ->
            socket.write(
                new Delivery(
                    "message",
                    address,
                    Map.of(Addresses.STATUS, String.valueOf(given.status())),
                    given.body(),
                    true)),
        failure -> {
          EdgewiseException refusal = Refusals.of(failure);
          socket.write(Refusal.of(request, refusal.status(), refusal.getMessage()));
        });
  }
}
