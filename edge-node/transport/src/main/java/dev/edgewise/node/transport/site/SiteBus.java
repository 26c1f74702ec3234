package dev.edgewise.node.transport.site;

import dev.edgewise.node.model.node.NodeProfile;
import io.vertx.core.Future;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.EventBus;
import java.util.function.BiConsumer;

/** Carries sealed envelopes to the nodes of this site over the clustered event bus. Best effort. */
public final class SiteBus {
  private static final String SENDER = "from";

  private final EventBus bus;
  private final NodeProfile self;

  public SiteBus(EventBus bus, NodeProfile self) {
    this.bus = bus;
    this.self = self;
  }

  /** Hands over what arrives, and who claims to have sent it, on the caller's context. */
  public Future<Void> listen(BiConsumer<String, byte[]> receiver) {
    return bus.consumer(
            address(self),
            message -> {
              if (message.body() instanceof byte[] sealed && message.headers().contains(SENDER)) {
                receiver.accept(message.headers().get(SENDER), sealed);
              }
            })
        .completion();
  }

  public void send(NodeProfile to, byte[] sealed) {
    bus.send(address(to), sealed, new DeliveryOptions().addHeader(SENDER, self.name()));
  }

  // With the incarnation, or a restarted node would share its address with its dead self.
  private static String address(NodeProfile node) {
    return "edgewise.peer." + node.name() + "." + node.incarnation();
  }
}
