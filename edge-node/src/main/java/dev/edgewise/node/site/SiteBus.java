package dev.edgewise.node.site;

import dev.edgewise.node.calls.Envelope;
import dev.edgewise.node.protocol.NodeProfile;
import io.vertx.core.Future;
import io.vertx.core.eventbus.EventBus;
import java.util.function.Consumer;

/** Carries signed envelopes to the nodes of this site over the clustered event bus. Best effort. */
public final class SiteBus {
  private final EventBus bus;
  private final SiteKey key;
  private final NodeProfile self;

  SiteBus(EventBus bus, SiteKey key, NodeProfile self) {
    this.bus = bus;
    this.key = key;
    this.self = self;
  }

  /** Hands over what arrives, on the caller's context. */
  public Future<Void> listen(Consumer<Envelope> receiver) {
    return bus.consumer(
            address(self),
            message -> {
              if (message.body() instanceof byte[] sealed) {
                key.open(sealed, Envelope.class)
                    .filter(envelope -> self.name().equals(envelope.to()))
                    .ifPresent(receiver);
              }
            })
        .completion();
  }

  public void send(NodeProfile to, Envelope envelope) {
    bus.send(address(to), key.seal(envelope));
  }

  // With the incarnation, or a restarted node would share its address with its dead self.
  private static String address(NodeProfile node) {
    return "edgewise.peer." + node.name() + "." + node.incarnation();
  }
}
