package dev.edgewise.node.bus;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.calls.Refusals;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.Message;
import io.vertx.core.json.JsonObject;

/** Serves the addresses of one node on the site's clustered event bus. */
public final class BusApi {
  private BusApi() {}

  /** Completes when the other nodes of the site can see the addresses. */
  public static Future<?> serve(EventBus bus, String node, Operations operations) {
    return Future.all(
        operations.byAddress().entrySet().stream()
            .map(
                served ->
                    bus.consumer(
                            Addresses.on(node, served.getKey()),
                            request -> answer(request, served.getValue()))
                        .completion())
            .toList());
  }

  private static void answer(Message<Object> request, Operations.Operation operation) {
    MultiMap headers = request.headers();
    operation
        .call(
            new Operations.Headers(
                headers.get(Addresses.AUTHORIZATION), headers.get(Addresses.WAIT)),
            () -> request.body() instanceof JsonObject json ? json.toBuffer().getBytes() : null)
        .onComplete(
            answer ->
                request.reply(
                    new JsonObject(Buffer.buffer(Wire.bytes(answer.body()))),
                    new DeliveryOptions()
                        .addHeader(Addresses.STATUS, String.valueOf(answer.status()))),
            failure -> {
              EdgewiseException refusal = Refusals.of(failure);
              request.fail(refusal.status(), refusal.getMessage());
            });
  }
}
