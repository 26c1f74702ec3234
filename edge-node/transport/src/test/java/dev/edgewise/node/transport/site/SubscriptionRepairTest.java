package dev.edgewise.node.transport.site;

import static dev.edgewise.node.transport.TestRoster.eventually;
import static dev.edgewise.node.transport.site.TestSites.answer;
import static dev.edgewise.node.transport.site.TestSites.ask;
import static dev.edgewise.node.transport.site.TestSites.assertReaches;
import static dev.edgewise.node.transport.site.TestSites.site;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import io.vertx.core.internal.VertxInternal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(180)
class SubscriptionRepairTest {
  @Test
  void aLivingNodeThatANeighbourDeletesIsReachedAgain() {
    try (Site first = site("first", 0, false);
        Site second = site("second", 0, false, first.address())) {
      eventually(() -> assertThat(first.hasMember()).isTrue());
      answer(first, "kept");
      answer(first, "dropped").unregister().await();

      HazelcastInstance neighbour =
          Hazelcast.getHazelcastInstanceByName("edgewise-" + busIdOf(second));
      neighbour.getMultiMap("__vertx.subs").remove("kept");
      neighbour.getMap("__vertx.nodeInfo").delete(busIdOf(first));

      eventually(() -> assertReaches(second, "kept", first));
      assertThatThrownBy(() -> ask(second, "dropped")).hasMessageContaining("No handlers");
    }
  }

  private static String busIdOf(Site site) {
    return ((VertxInternal) site.vertx()).clusterManager().getNodeId();
  }
}
