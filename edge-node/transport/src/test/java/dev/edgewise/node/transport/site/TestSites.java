package dev.edgewise.node.transport.site;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.node.transport.trust.SiteKey;
import io.vertx.core.eventbus.Message;
import io.vertx.core.eventbus.MessageConsumer;
import java.util.List;
import java.util.UUID;

/** Sites on loopback, and questions between them over the bus. */
final class TestSites {
  private static final SiteKey KEY = SiteKey.derive(UUID.randomUUID().toString(), "here");

  private TestSites() {}

  static Site site(String name, int port, boolean takeNextFree, String... join) {
    return Site.join(
        new Site.Settings(name, name, KEY, "127.0.0.1", port, takeNextFree, 0, List.of(join)));
  }

  static MessageConsumer<String> answer(Site site, String address) {
    MessageConsumer<String> consumer =
        site.vertx().eventBus().consumer(address, message -> message.reply(site.address()));
    consumer.completion().await();
    return consumer;
  }

  static String ask(Site site, String address) {
    return site.vertx().eventBus().<String>request(address, "").await().body();
  }

  static void assertReaches(Site from, String address, Site to) {
    Object answer =
        from.vertx().eventBus().request(address, "").map(Message::body).otherwise("none").await();
    assertThat(answer).isEqualTo(to.address());
  }
}
