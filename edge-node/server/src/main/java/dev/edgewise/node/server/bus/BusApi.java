package dev.edgewise.node.server.bus;

import dev.edgewise.api.internal.Addresses;
import dev.edgewise.node.server.access.Caller;
import dev.edgewise.node.support.Crossing;
import io.vertx.core.Future;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.Message;

/** Serves the addresses of one node on the site's clustered event bus. */
public final class BusApi {
  private BusApi() {}

  /** Completes when the other nodes of the site can see the addresses. */
  public static Future<?> serve(
      EventBus bus, Crossing crossing, String node, BusOperations operations) {
    return Future.all(
        operations.byAddress().entrySet().stream()
            .map(
                served ->
                    crossing.call(
                        () ->
                            bus.consumer(
                                    Addresses.on(node, served.getKey()),
                                    message -> answer(message, served.getValue(), crossing))
                                .completion()))
            .toList());
  }

  private static void answer(
      Message<Object> message, BusOperations.Operation operation, Crossing crossing) {
    BusRequest request = new BusRequest(message, Caller.Channel.BUS);
    crossing
        .toLoop()
        .execute(
            () ->
                request
                    .passTo(operation)
                    .onComplete(outcome -> crossing.toBus().execute(() -> request.reply(outcome))));
  }
}
