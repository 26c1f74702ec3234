package dev.edgewise.node.server.bus;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobCodecs;
import dev.edgewise.node.server.access.Caller;
import io.vertx.core.Future;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.Message;
import io.vertx.core.eventbus.MessageConsumer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Serves the plain addresses on an application's event bus. They need no token, so they are local
 * consumers, to which Vert.x delivers nothing that came from another process. Call it on the loop.
 */
public final class LocalAddresses {
  private static final int MAX_OPEN = 65_536;

  private final List<MessageConsumer<Object>> consumers = new ArrayList<>();
  private final Set<BusRequest> open = new HashSet<>();

  public Future<?> serve(EventBus bus, BusOperations operations) {
    JobCodecs.register(bus);
    operations
        .byAddress()
        .forEach(
            (address, operation) ->
                consumers.add(bus.localConsumer(address, message -> answer(message, operation))));
    return Future.all(consumers.stream().map(MessageConsumer::completion).toList());
  }

  /** Refuses the open requests, whose senders would otherwise wait for their timeouts. */
  public Future<?> close() {
    open.forEach(request -> request.refuse(new EdgewiseException(503, "the node has stopped")));
    open.clear();
    return Future.join(consumers.stream().map(MessageConsumer::unregister).toList());
  }

  private void answer(Message<Object> message, BusOperations.Operation operation) {
    BusRequest request = new BusRequest(message, Caller.Channel.PROCESS);
    if (open.size() >= MAX_OPEN) {
      request.refuse(
          new EdgewiseException(429, "the node is at its limit of " + MAX_OPEN + " open requests"));
      return;
    }
    open.add(request);
    request
        .passTo(operation)
        .onComplete(
            outcome -> {
              if (open.remove(request)) {
                request.reply(outcome);
              }
            });
  }
}
