package dev.edgewise.node.server.bus;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.format.JsonObjects;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.server.access.Caller;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.Message;
import io.vertx.core.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** A message on an event bus. JSON is answered with JSON, and a {@code JobSpec} with a record. */
record BusRequest(Message<Object> message, Caller.Channel channel) {
  Future<BusOperations.Answer> passTo(BusOperations.Operation operation) {
    MultiMap headers = message.headers();
    return operation.call(
        new BusOperations.Headers(
            headers.get(Addresses.AUTHORIZATION), headers.get(Addresses.WAIT), channel),
        this::json);
  }

  void reply(AsyncResult<BusOperations.Answer> outcome) {
    if (outcome.failed()) {
      refuse(Refusals.of(outcome.cause()));
      return;
    }
    BusOperations.Answer answer = outcome.result();
    message.reply(
        message.body() instanceof JobSpec ? answer.body() : JsonObjects.of(answer.body()),
        new DeliveryOptions().addHeader(Addresses.STATUS, String.valueOf(answer.status())));
  }

  void refuse(EdgewiseException refusal) {
    message.fail(refusal.status(), refusal.getMessage());
  }

  // Not by Vert.x's mapper, which an application may have set up in its own way.
  private byte @Nullable [] json() {
    Object body = message.body();
    return body instanceof JsonObject || body instanceof JobSpec
        ? Refusals.ifMalformed(() -> Wire.bytes(body))
        : null;
  }
}
