package dev.edgewise.node.uplink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.internal.Addresses;
import dev.edgewise.node.server.TestNode;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.json.JsonObject;

/** What a station says on the bus. Texts are JSON with single quotes. */
final class Stations {
  /** Joint detection is four times as good for this user. */
  static final String USER = "{'queue': 4, 'arrivals': 0, 'local': 1, 'joint': 4}";

  private Stations() {}

  static JsonObject attach(TestNode node, String pico, int weight) {
    return ask(
        node,
        Addresses.UPLINK_ATTACH,
        TestNode.TOKEN,
        "{'pico': '%s', 'weights': [%d], 'costs': {'backhaul': 0, 'power': 0}}"
            .formatted(pico, weight));
  }

  static String report(String pico, long slot) {
    return "{'pico': '%s', 'slot': %d, 'users': [%s], 'backhaul': 0, 'drain': 8}"
        .formatted(pico, slot, USER);
  }

  static JsonObject ask(TestNode node, String address, String token, String body) {
    return node.node
        .vertx()
        .eventBus()
        .<JsonObject>request(
            Addresses.on(node.get("/v1/node").json().get("name").asText(), address),
            new JsonObject(body.replace('\'', '"')),
            new DeliveryOptions().addHeader(Addresses.AUTHORIZATION, "Bearer " + token))
        .await()
        .body();
  }

  static void assertRefused(Runnable request, int status, String cause) {
    assertThatThrownBy(request::run)
        .hasMessageContaining(cause)
        .isInstanceOfSatisfying(
            ReplyException.class, refusal -> assertThat(refusal.failureCode()).isEqualTo(status));
  }
}
