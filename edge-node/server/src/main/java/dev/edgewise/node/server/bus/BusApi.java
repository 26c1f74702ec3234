package dev.edgewise.node.server.bus;

import dev.edgewise.api.internal.Addresses;
import dev.edgewise.node.server.access.Caller;
import dev.edgewise.node.support.LoopHandoff;
import io.vertx.core.Future;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.Message;

/** Serves the addresses of one node on the site's clustered event bus. */
public final class BusApi {
  private BusApi() {}

  /** Completes when the other nodes of the site can see the addresses. */
  public static Future<?> serve(
      EventBus bus, LoopHandoff handoff, String node, BusOperations operations) {
    return Future.all(
        operations.byAddress().entrySet().stream()
            .map(
                served ->
                    handoff.call(
                        () ->
                            bus.consumer(
                                    Addresses.on(node, served.getKey()),
                                    message -> answer(message, served.getValue(), handoff))
                                .completion()))
            .toList());
  }

  private static void answer(
      Message<Object> message, BusOperations.Operation operation, LoopHandoff handoff) {
    BusRequest request = new BusRequest(message, Caller.Channel.BUS);
    handoff
        .toLoop()
        .execute(
            () ->
                request
                    .passTo(operation)
                    .onComplete(outcome -> handoff.toBus().execute(() -> request.reply(outcome))));
  }
}
