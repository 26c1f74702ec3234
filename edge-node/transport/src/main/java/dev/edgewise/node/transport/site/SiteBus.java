package dev.edgewise.node.transport.site;

import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.support.LoopHandoff;
import io.vertx.core.Future;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.EventBus;
import java.util.function.BiConsumer;

/** Carries bytes to the nodes of this site over the clustered event bus. Best effort. */
public final class SiteBus {
  private static final String SENDER = "from";
  private static final String INCARNATION = "incarnation";

  /**
   * A node's address. It has the incarnation, so that it is never that of the node's earlier
   * process.
   */
  public record Address(String node, String incarnation) {
    public static Address of(NodeProfile profile) {
      return new Address(profile.name(), Long.toString(profile.incarnation()));
    }

    private String onBus() {
      return "edgewise.peer." + node + "." + incarnation;
    }
  }

  private final EventBus bus;
  private final LoopHandoff handoff;
  private final Address self;

  public SiteBus(EventBus bus, Address self) {
    this(bus, LoopHandoff.NONE, self);
  }

  public SiteBus(EventBus bus, LoopHandoff handoff, Address self) {
    this.bus = bus;
    this.handoff = handoff;
    this.self = self;
  }

  /** Hands over what arrives, and who claims to have sent it, on the loop. Call it there. */
  public Future<Void> listen(BiConsumer<Address, byte[]> receiver) {
    return handoff.call(
        () ->
            bus.consumer(
                    self.onBus(),
                    message -> {
                      String sender = message.headers().get(SENDER);
                      String incarnation = message.headers().get(INCARNATION);
                      if (message.body() instanceof byte[] bytes
                          && sender != null
                          && incarnation != null) {
                        handoff
                            .toLoop()
                            .execute(
                                () -> receiver.accept(new Address(sender, incarnation), bytes));
                      }
                    })
                .completion());
  }

  public void send(Address to, byte[] bytes) {
    DeliveryOptions from =
        new DeliveryOptions()
            .addHeader(SENDER, self.node())
            .addHeader(INCARNATION, self.incarnation());
    handoff.toBus().execute(() -> bus.send(to.onBus(), bytes, from));
  }
}
