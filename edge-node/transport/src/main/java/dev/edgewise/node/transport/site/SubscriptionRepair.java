package dev.edgewise.node.transport.site;

import dev.edgewise.node.support.DaemonThreads;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps this node reachable on the site's bus.
 *
 * <p>When a member leaves, each of the others deletes its subscriptions from a shared map. A member
 * that was frozen or cut off may get round to that only after it has rejoined, and then deletes
 * those of a living node. Vert.x would put them back only when some member leaves again.
 */
final class SubscriptionRepair implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SubscriptionRepair.class);
  private static final long CHECK_SECONDS = 2;

  private final DeferredCluster cluster;

  // Its own thread, because any Hazelcast call can stall while a member is frozen.
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("edgewise-subscriptions"));

  SubscriptionRepair(DeferredCluster cluster) {
    this.cluster = cluster;
  }

  /** Call it once the cluster is attached. */
  void start() {
    var unused =
        thread.scheduleWithFixedDelay(this::check, CHECK_SECONDS, CHECK_SECONDS, TimeUnit.SECONDS);
  }

  private void check() {
    try {
      if (cluster.restoreLostEntries()) {
        LOG.debug("The site's bus had lost track of this node, which has now subscribed again");
      }
    } catch (Exception e) {
      LOG.debug("The subscriptions are out of reach; the next check will try again", e);
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
