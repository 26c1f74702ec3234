package dev.edgewise.node.transport.site;

import com.hazelcast.config.AdvancedNetworkConfig;
import com.hazelcast.config.ClassFilter;
import com.hazelcast.config.Config;
import com.hazelcast.config.JavaSerializationFilterConfig;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.config.MapConfig;
import com.hazelcast.config.MultiMapConfig;
import com.hazelcast.config.ServerSocketEndpointConfig;
import dev.edgewise.node.model.node.Protocol;
import java.util.List;
import java.util.Map;

/** Hazelcast as a small, quiet member that contacts only the addresses it was given. */
final class HazelcastSettings {
  static final String NODE_NAME = "edgewise.node";
  static final String NODE_STORE = "edgewise.store";
  static final String NODE_PROTOCOL = "edgewise.protocol";
  static final String BUS_NODE_ID = "__vertx.nodeId";

  private static final Map<String, String> PROPERTIES =
      Map.ofEntries(
          Map.entry("hazelcast.logging.type", "slf4j"),
          Map.entry("hazelcast.phone.home.enabled", "false"),
          Map.entry("hazelcast.socket.bind.any", "false"),
          Map.entry("hazelcast.shutdownhook.enabled", "false"),
          Map.entry("hazelcast.health.monitoring.level", "OFF"),
          // A frozen member is dropped in 5 s, and the halves of a healed site look for each other
          // every 2.
          Map.entry("hazelcast.heartbeat.interval.seconds", "1"),
          Map.entry("hazelcast.max.no.heartbeat.seconds", "5"),
          Map.entry("hazelcast.merge.first.run.delay.seconds", "2"),
          Map.entry("hazelcast.merge.next.run.delay.seconds", "2"),
          // Hazelcast also uses this as a number of tries, of which the first dozen come at once.
          // With too few, a new master drops healthy members that still believe in the old one.
          Map.entry("hazelcast.mastership.claim.timeout.seconds", "30"),
          Map.entry("hazelcast.member.list.publish.interval.seconds", "5"),
          Map.entry("hazelcast.operation.call.timeout.millis", "5000"),
          Map.entry("hazelcast.max.join.seconds", "20"),
          Map.entry("hazelcast.max.join.merge.target.seconds", "5"),
          Map.entry("hazelcast.wait.seconds.before.join", "0"),
          Map.entry("hazelcast.graceful.shutdown.max.wait", "3"),
          // The board is a few small entries; the defaults are sized for a data grid.
          Map.entry("hazelcast.partition.count", "7"),
          Map.entry("hazelcast.io.thread.count", "1"),
          Map.entry("hazelcast.operation.thread.count", "2"),
          Map.entry("hazelcast.operation.generic.thread.count", "2"),
          Map.entry("hazelcast.operation.response.thread.count", "1"),
          Map.entry("hazelcast.event.thread.count", "1"),
          Map.entry("hazelcast.event.queue.capacity", "10000"));

  private HazelcastSettings() {}

  static Config of(Site.Settings settings) {
    Config config = new Config();
    config.setClusterName("edgewise-" + settings.key().fingerprint());
    PROPERTIES.forEach(config::setProperty);
    config.getMetricsConfig().setEnabled(false);
    config
        .getMemberAttributeConfig()
        .setAttribute(NODE_NAME, settings.node())
        .setAttribute(NODE_STORE, settings.store())
        .setAttribute(NODE_PROTOCOL, Integer.toString(Protocol.CURRENT.version()));
    config.addMultiMapConfig(
        new MultiMapConfig("__vertx.subs")
            .setValueCollectionType(MultiMapConfig.ValueCollectionType.SET));
    config.addMapConfig(
        new MapConfig(Board.MAP + "*")
            .setBackupCount(0)
            .setTimeToLiveSeconds(Board.TIME_TO_LIVE_SECONDS));
    connect(config, settings);
    filterDeserialization(config);
    return config;
  }

  // With only a member endpoint, Hazelcast's client, REST and memcache protocols are not served.
  private static void connect(Config config, Site.Settings settings) {
    ServerSocketEndpointConfig members = new ServerSocketEndpointConfig().setPort(settings.port());
    members.setSocketConnectTimeoutSeconds(2);
    members.getInterfaces().setEnabled(true).addInterface(settings.host());
    AdvancedNetworkConfig network =
        config.getAdvancedNetworkConfig().setEnabled(true).setMemberEndpointConfig(members);
    config.setProperty("hazelcast.local.localAddress", settings.host());
    for (JoinConfig join : List.of(network.getJoin(), config.getNetworkConfig().getJoin())) {
      join.getMulticastConfig().setEnabled(false);
      join.getAutoDetectionConfig().setEnabled(false);
    }
    network
        .getJoin()
        .getTcpIpConfig()
        .setEnabled(true)
        .setConnectionTimeoutSeconds(2)
        .setMembers(settings.join());
  }

  // Members pass exceptions by Java serialization; nothing else of ours or of Vert.x uses it.
  private static void filterDeserialization(Config config) {
    ClassFilter exceptions =
        new ClassFilter()
            .addPackages(
                "java.lang",
                "com.hazelcast.core",
                "com.hazelcast.spi.exception",
                "com.hazelcast.partition")
            .addClasses(
                // If the filter refused one of these, a migration would wait for it for good.
                "com.hazelcast.internal.cluster.impl.ClusterTopologyChangedException",
                "com.hazelcast.internal.cluster.impl.ConfigMismatchException",
                "com.hazelcast.internal.cluster.impl.MasterNodeChangedException",
                "com.hazelcast.internal.cluster.impl.VersionMismatchException",
                "com.hazelcast.internal.partition.PartitionStateVersionMismatchException",
                "com.hazelcast.nio.serialization.HazelcastSerializationException",
                "java.io.IOException",
                "java.util.concurrent.RejectedExecutionException",
                "java.util.concurrent.TimeoutException",
                "[Ljava.lang.StackTraceElement;",
                "java.util.ArrayList",
                "java.util.Collections$EmptyList",
                "java.util.concurrent.ExecutionException");
    config
        .getSerializationConfig()
        .setJavaSerializationFilterConfig(
            new JavaSerializationFilterConfig().setDefaultsDisabled(true).setWhitelist(exceptions));
    config
        .getSerializationConfig()
        .getCompactSerializationConfig()
        .setZeroConfigFilter(
            new JavaSerializationFilterConfig()
                .setDefaultsDisabled(true)
                .setWhitelist(new ClassFilter().addClasses(Void.class.getName())));
  }
}
