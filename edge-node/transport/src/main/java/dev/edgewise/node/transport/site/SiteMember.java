package dev.edgewise.node.transport.site;

import com.hazelcast.cluster.Address;
import com.hazelcast.cluster.Member;
import com.hazelcast.config.Config;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.instance.AddressPicker;
import com.hazelcast.instance.EndpointQualifier;
import com.hazelcast.instance.impl.DefaultNodeContext;
import com.hazelcast.instance.impl.HazelcastInstanceFactory;
import com.hazelcast.instance.impl.Node;
import dev.edgewise.node.support.StartupException;
import io.vertx.core.spi.cluster.ClusterManager;
import io.vertx.spi.cluster.hazelcast.HazelcastClusterManager;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running Hazelcast member. A node that is alone never loads this class. */
final class SiteMember implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Site.class);

  private final Site.Settings settings;
  private final HazelcastInstance hazelcast;
  private final HazelcastClusterManager manager;

  /** Serves the port, and blocks until it has joined the members it can reach, if any. */
  SiteMember(Site.Settings settings, List<String> neighbours, ClusterPort port, String busNodeId) {
    this.settings = settings;
    Config config = HazelcastSettings.of(settings);
    config.getMemberAttributeConfig().setAttribute(HazelcastSettings.BUS_NODE_ID, busNodeId);
    searchAt(neighbours, config);
    OpenSocket socket = new OpenSocket(port.handOver());
    // Hazelcast's public API can only bind a port anew, which would drop a neighbour that waits.
    hazelcast =
        HazelcastInstanceFactory.newHazelcastInstance(
            config,
            "edgewise-" + busNodeId,
            new DefaultNodeContext() {
              @Override
              public AddressPicker createAddressPicker(Node node) {
                return socket;
              }
            });
    manager = new HazelcastClusterManager(hazelcast);
  }

  HazelcastInstance hazelcast() {
    return hazelcast;
  }

  ClusterManager manager() {
    return manager;
  }

  /** Throws if the node's name is taken, and warns if it has found nobody. */
  void checkOthers() {
    Set<Member> members = hazelcast.getCluster().getMembers();
    for (Member member : members) {
      if (settings.node().equals(member.getAttribute(HazelcastSettings.NODE_NAME))
          && !settings.store().equals(member.getAttribute(HazelcastSettings.NODE_STORE))) {
        throw new StartupException(
            "the site already has a node named '%s', at %s; choose another --name"
                .formatted(settings.node(), member.getSocketAddress()));
      }
    }
    if (members.size() == 1) {
      LOG.warn(
          "Found no other node of this site at {}; working alone until one appears. Outside a fleet, the nodes of a site need the same site name and token",
          settings.join());
    }
  }

  Stream<String> outdatedNodes() {
    return hazelcast.getCluster().getMembers().stream()
        .filter(member -> member.getAttribute(HazelcastSettings.NODE_PROTOCOL) == null)
        .map(member -> member.getAttribute(HazelcastSettings.NODE_NAME))
        .filter(name -> name != null && name.matches("[\\w.-]{1,128}"));
  }

  void lookFor(List<String> members) {
    searchAt(members, hazelcast.getConfig());
  }

  private static void searchAt(List<String> members, Config config) {
    config.getAdvancedNetworkConfig().getJoin().getTcpIpConfig().setMembers(members);
  }

  @Override
  public void close() {
    hazelcast.shutdown();
    ThrottlingThread.end(manager);
  }

  private record OpenSocket(ServerSocketChannel channel) implements AddressPicker {
    private Address address() {
      return new Address((InetSocketAddress) channel.socket().getLocalSocketAddress());
    }

    @Override
    public void pickAddress() {}

    @Override
    public Address getBindAddress(EndpointQualifier endpoint) {
      return address();
    }

    @Override
    public Address getPublicAddress(EndpointQualifier endpoint) {
      return address();
    }

    @Override
    public Map<EndpointQualifier, Address> getBindAddressMap() {
      return Map.of(EndpointQualifier.MEMBER, address());
    }

    @Override
    public Map<EndpointQualifier, Address> getPublicAddressMap() {
      return getBindAddressMap();
    }

    @Override
    public ServerSocketChannel getServerSocketChannel(EndpointQualifier endpoint) {
      return channel;
    }

    @Override
    public Map<EndpointQualifier, ServerSocketChannel> getServerSocketChannels() {
      return Map.of(EndpointQualifier.MEMBER, channel);
    }
  }
}
