package dev.edgewise.node.server.bus;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.server.access.Caller;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.Message;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;

/** Serves the addresses of one node on the site's clustered event bus. */
public final class BusApi {
  private static final ObjectReader PLAIN =
      Wire.mapper()
          .readerFor(new TypeReference<Map<String, Object>>() {})
          .without(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  private BusApi() {}

  /** Completes when the other nodes of the site can see the addresses. */
  public static Future<?> serve(EventBus bus, String node, BusOperations operations) {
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

  private static void answer(Message<Object> request, BusOperations.Operation operation) {
    MultiMap headers = request.headers();
    operation
        .call(
            new BusOperations.Headers(
                headers.get(Addresses.AUTHORIZATION),
                headers.get(Addresses.WAIT),
                Caller.Channel.BUS),
            () -> request.body() instanceof JsonObject json ? json.toBuffer().getBytes() : null)
        .onComplete(
            answer ->
                request.reply(
                    toJsonObject(answer.body()),
                    new DeliveryOptions()
                        .addHeader(Addresses.STATUS, String.valueOf(answer.status()))),
            failure -> {
              EdgewiseException refusal = Refusals.of(failure);
              request.fail(refusal.status(), refusal.getMessage());
            });
  }

  // Not by Vert.x's own parser, whose limits are tighter than those of what a node writes.
  private static JsonObject toJsonObject(Object body) {
    try {
      return new JsonObject(PLAIN.<Map<String, Object>>readValue(Wire.bytes(body)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
