package dev.edgewise.node.transport.site;

import io.vertx.spi.cluster.hazelcast.HazelcastClusterManager;
import java.lang.reflect.Field;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that vertx-hazelcast 5.2 starts for changes of subscriptions, and never ends. An
 * application would keep one for each node that it has run.
 */
final class ThrottlingThread {
  private static final Logger LOG = LoggerFactory.getLogger(ThrottlingThread.class);

  private ThrottlingThread() {}

  /** Call it once the manager has left its cluster. The library gives no way but reflection. */
  static void end(HazelcastClusterManager manager) {
    try {
      Object throttling = field(field(manager, "subsMapHelper"), "throttling");
      if (field(throttling, "executorService") instanceof ExecutorService executor) {
        executor.shutdownNow();
      }
    } catch (ReflectiveOperationException | RuntimeException e) {
      LOG.debug("Cannot end the cluster manager's thread", e);
    }
  }

  private static @Nullable Object field(@Nullable Object owner, String name)
      throws ReflectiveOperationException {
    if (owner == null) {
      return null;
    }
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }
}
