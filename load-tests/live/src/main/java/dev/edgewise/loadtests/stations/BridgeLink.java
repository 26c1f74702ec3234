package dev.edgewise.loadtests.stations;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.client.BridgeClient;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.loadtests.fleet.ClientVertx;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reaches a node through its TCP bridge. It blocks, and is for one thread. */
public final class BridgeLink implements ControllerLink, AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(5);

  private final NodeApi api;
  private final Vertx vertx;
  private final BridgeClient<JsonNode> bridge;
  private BridgeClient<JsonNode>.@Nullable Connection connection;

  public BridgeLink(Endpoint node) {
    api = new NodeApi(node);
    vertx = ClientVertx.create();
    bridge = new BridgeClient<>(vertx, node, TIMEOUT, JsonNode.class, EdgewiseException::new);
  }

  @Override
  public void connect() {
    if (connection != null) {
      connection.drop("it was replaced");
    }
    // A restart may have moved the port.
    int port = api.read("/v1/node", NodeInfo.class).bridgePort();
    connection = bridge.connect(Future.succeededFuture(port));
  }

  @Override
  public <T> List<T> ask(String address, List<? extends Record> requests, Class<T> answer) {
    BridgeClient<JsonNode>.Connection open = requireNonNull(connection);
    List<Future<JsonNode>> replies =
        requests.stream()
            .map(request -> open.send(bridge.frame(address, request, null), TIMEOUT))
            .map(Future::fromCompletionStage)
            .toList();
    return replies.stream()
        .map(reply -> Wire.mapper().convertValue(reply.await(), answer))
        .toList();
  }

  @Override
  public void close() {
    vertx.close().await();
  }
}
