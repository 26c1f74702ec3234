package dev.edgewise.node.transport.site;

import com.hazelcast.cluster.Member;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import dev.edgewise.node.support.Hosts;
import dev.edgewise.node.support.StartupException;
import dev.edgewise.node.transport.trust.SiteKey;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.ClientAuth;
import io.vertx.spi.cluster.hazelcast.HazelcastClusterManager;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's place in its site: a Hazelcast member, and a Vert.x clustered through it. */
public final class Site implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Site.class);

  /**
   * How to take part.
   *
   * @param host the address of the one interface to bind
   * @param join other members, as {@code host:port}
   */
  public record Settings(
      String node,
      String store,
      SiteKey key,
      String host,
      int port,
      boolean takeNextFreePort,
      int busPort,
      List<String> join) {}

  private final HazelcastInstance hazelcast;
  private final HazelcastClusterManager manager;
  private final Vertx vertx;
  private final SiteKey key;

  private Site(
      HazelcastInstance hazelcast, HazelcastClusterManager manager, Vertx vertx, SiteKey key) {
    this.hazelcast = hazelcast;
    this.manager = manager;
    this.vertx = vertx;
    this.key = key;
  }

  /** Blocks until it has joined the members it can reach, which may be none. */
  public static Site join(Settings settings) {
    HazelcastInstance hazelcast;
    try {
      hazelcast = Hazelcast.newHazelcastInstance(HazelcastSettings.of(settings));
    } catch (RuntimeException e) {
      throw new StartupException(
          "cannot start the site's member on %s:%d (clusterBind, clusterPort): %s"
              .formatted(settings.host(), settings.port(), e.getMessage()),
          e);
    }
    HazelcastClusterManager manager = new HazelcastClusterManager(hazelcast);
    try {
      checkMembers(hazelcast, settings);
      VertxOptions options =
          new VertxOptions()
              .setEventLoopPoolSize(2)
              .setWorkerPoolSize(8)
              .setInternalBlockingPoolSize(4);
      options.getFileSystemOptions().setFileCachingEnabled(false);
      BusTls.apply(settings.key(), settings.node(), options.getEventBusOptions());
      options
          .getEventBusOptions()
          .setClientAuth(ClientAuth.REQUIRED)
          .setTrustAll(false)
          .setHost(settings.host())
          .setClusterPublicHost(settings.host())
          .setPort(settings.busPort())
          .setClusterPingInterval(2_000)
          .setClusterPingReplyInterval(5_000)
          .setConnectTimeout(2_000);
      return new Site(
          hazelcast,
          manager,
          Vertx.builder().with(options).withClusterManager(manager).buildClustered().await(),
          settings.key());
    } catch (Exception e) {
      hazelcast.shutdown();
      ThrottlingThread.end(manager);
      throw e instanceof StartupException refusal
          ? refusal
          : new StartupException(
              "cannot start the event bus on %s:%d (clusterBind, busPort): %s"
                  .formatted(settings.host(), settings.busPort(), e.getMessage()),
              e);
    }
  }

  private static void checkMembers(HazelcastInstance hazelcast, Settings settings) {
    Set<Member> members = hazelcast.getCluster().getMembers();
    for (Member member : members) {
      if (settings.node().equals(member.getAttribute(HazelcastSettings.NODE_NAME))
          && !settings.store().equals(member.getAttribute(HazelcastSettings.NODE_STORE))) {
        throw new StartupException(
            "the site already has a node named '%s', at %s; choose another --name"
                .formatted(settings.node(), member.getSocketAddress()));
      }
    }
    if (members.size() == 1 && !settings.join().isEmpty()) {
      LOG.warn(
          "Found no other node of this site at {}; working alone until one appears. Outside a fleet, the nodes of a site need the same site name and token",
          settings.join());
    }
  }

  public Vertx vertx() {
    return vertx;
  }

  /** Returns what other nodes put in their {@code join}. */
  public String address() {
    InetSocketAddress bound = hazelcast.getCluster().getLocalMember().getSocketAddress();
    return Hosts.join(bound.getHostString(), bound.getPort());
  }

  /**
   * Opens the board for one kind of entry. Each has its own map, as their sizes and rates differ.
   */
  public <T> Board<T> board(String kind, Class<T> type) {
    return new Board<>(hazelcast, key, Board.MAP + "." + kind, type);
  }

  /**
   * Returns the members that run the first release, which states no protocol. Anyone who reaches
   * Hazelcast's port can claim a name, so they are for display only. It does not block.
   */
  public Stream<String> outdatedNodes() {
    return hazelcast.getCluster().getMembers().stream()
        .filter(member -> member.getAttribute(HazelcastSettings.NODE_PROTOCOL) == null)
        .map(member -> member.getAttribute(HazelcastSettings.NODE_NAME))
        .filter(name -> name != null && name.matches("[\\w.-]{1,128}"));
  }

  /** Replaces the addresses at which it searches for other members. */
  public void lookFor(List<String> members) {
    hazelcast.getConfig().getAdvancedNetworkConfig().getJoin().getTcpIpConfig().setMembers(members);
  }

  @Override
  public void close() {
    try {
      vertx.close().await(5, TimeUnit.SECONDS);
    } catch (TimeoutException | RuntimeException e) {
      LOG.debug("The event bus did not close in time", e);
    }
    hazelcast.shutdown();
    ThrottlingThread.end(manager);
  }
}
