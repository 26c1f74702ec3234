package dev.edgewise.node.transport.site;

import static dev.edgewise.node.transport.TestRoster.eventually;
import static dev.edgewise.node.transport.site.TestSites.answer;
import static dev.edgewise.node.transport.site.TestSites.ask;
import static dev.edgewise.node.transport.site.TestSites.assertReaches;
import static dev.edgewise.node.transport.site.TestSites.site;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.eventbus.MessageConsumer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A node that knows no neighbour has no Hazelcast member until one is needed. */
@Timeout(180)
class LoneSiteTest {
  @Test
  void busServesAloneAndANeighbourFindsWhatListensThen() {
    try (Site first = site("first", 0, false)) {
      answer(first, "kept");
      MessageConsumer<String> dropped = answer(first, "dropped");
      assertThat(ask(first, "dropped")).isEqualTo(first.address());
      dropped.unregister().await();
      assertThatThrownBy(() -> ask(first, "dropped")).hasMessageContaining("No handlers");
      assertThat(ask(first, "kept")).isEqualTo(first.address());
      assertThat(first.hasMember()).isFalse();

      try (Site second = site("second", 0, false, first.address())) {
        answer(second, "new");

        eventually(() -> assertReaches(second, "kept", first));
        eventually(() -> assertReaches(first, "new", second));
        assertThatThrownBy(() -> ask(second, "dropped")).hasMessageContaining("No handlers");
      }
    }
  }

  @Test
  void loneNodesFindEachOtherOnceOneIsToldWhereToLook() {
    try (Site first = site("first", 0, false);
        Site second = site("second", 0, false)) {
      answer(first, "one");
      answer(second, "two");
      second.lookFor(List.of(first.address()));

      eventually(() -> assertReaches(second, "one", first));
      eventually(() -> assertReaches(first, "two", second));
    }
  }

  @Test
  void sharedDataStartsTheMember() {
    try (Site site = site("first", 0, false)) {
      site.vertx().sharedData().getAsyncMap("map").compose(map -> map.put("key", "value")).await();

      eventually(() -> assertThat(site.hasMember()).isTrue());
    }
  }

  @Test
  void portIsHeldFromTheStartAndFreedAtTheEnd() throws IOException {
    int port;
    try (Site first = site("first", 0, false)) {
      port = Integer.parseInt(first.address().replaceFirst(".*:", ""));

      assertThatThrownBy(() -> site("second", port, false)).hasMessageContaining("clusterPort");
      try (Site next = site("second", port, true)) {
        assertThat(next.address()).isNotEqualTo(first.address());
      }
    }
    new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
  }
}
