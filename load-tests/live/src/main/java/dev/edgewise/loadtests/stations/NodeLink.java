package dev.edgewise.loadtests.stations;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.client.BridgeClient;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.loadtests.fleet.ClientVertx;
import dev.edgewise.node.uplink.SlotFrames;
import dev.edgewise.node.uplink.UplinkMessages;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Attaches picos through a node's TCP bridge, and reports on its slot port. It blocks, and is for
 * one thread.
 */
public final class NodeLink implements ControllerLink {
  private final Endpoint node;
  private @Nullable SlotSocket socket;

  public NodeLink(Endpoint node) {
    this.node = node;
  }

  @Override
  public void attach(List<UplinkMessages.Attach> picos, LongConsumer roundTripNanos) {
    close();
    // A restart may have moved both ports.
    Integer port =
        attachOverBridge(new NodeApi(node).read("/v1/node", NodeInfo.class).bridgePort(), picos)
            .port();
    if (port == null) {
      throw new EdgewiseException(409, node.url() + " has no slot port; its log says why");
    }
    socket =
        new SlotSocket(
            node, port, picos.stream().map(UplinkMessages.Attach::pico).toList(), roundTripNanos);
  }

  private UplinkMessages.Attached attachOverBridge(
      int bridgePort, List<UplinkMessages.Attach> picos) {
    Vertx vertx = ClientVertx.create();
    try {
      BridgeClient<UplinkMessages.Attached> bridge =
          new BridgeClient<>(
              vertx,
              node,
              SlotSocket.PATIENCE,
              UplinkMessages.Attached.class,
              EdgewiseException::new);
      BridgeClient<UplinkMessages.Attached>.Connection connection =
          bridge.connect(Future.succeededFuture(bridgePort));
      return picos.stream()
          .map(
              pico ->
                  connection.send(
                      bridge.frame(Addresses.UPLINK_ATTACH, pico, null), SlotSocket.PATIENCE))
          .map(answer -> Future.fromCompletionStage(answer).await())
          .toList()
          .get(0);
    } finally {
      vertx.close().await();
    }
  }

  @Override
  public void send(SlotFrames.Reports reports) {
    requireNonNull(socket).send(reports);
  }

  @Override
  public Optional<List<Grant>> await(long deadline) {
    return requireNonNull(socket).await(deadline);
  }

  @Override
  public void close() {
    if (socket != null) {
      socket.close();
    }
  }
}
