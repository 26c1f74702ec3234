package dev.edgewise.node.site;

import com.hazelcast.cluster.Member;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import dev.edgewise.node.StartupException;
import dev.edgewise.node.calls.ContentQuery;
import dev.edgewise.node.colocation.Colocation;
import dev.edgewise.node.config.Hosts;
import dev.edgewise.node.protocol.BoardEntry;
import dev.edgewise.node.uplink.Posting;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.ClientAuth;
import io.vertx.spi.cluster.hazelcast.HazelcastClusterManager;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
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
  public record Membership(
      String node,
      String store,
      SiteKey key,
      String host,
      int port,
      boolean takeNextFreePort,
      int busPort,
      List<String> join) {}

  private final HazelcastInstance hazelcast;
  private final Vertx vertx;
  private final SiteKey key;

  private Site(HazelcastInstance hazelcast, Vertx vertx, SiteKey key) {
    this.hazelcast = hazelcast;
    this.vertx = vertx;
    this.key = key;
  }

  /** Blocks until it has joined the members it can reach, which may be none. */
  public static Site join(Membership membership) {
    HazelcastInstance hazelcast;
    try {
      hazelcast = Hazelcast.newHazelcastInstance(HazelcastSettings.of(membership));
    } catch (RuntimeException e) {
      throw new StartupException(
          "cannot start the site's member on %s:%d (clusterBind, clusterPort): %s"
              .formatted(membership.host(), membership.port(), e.getMessage()),
          e);
    }
    try {
      checkCompany(hazelcast, membership);
      VertxOptions options =
          new VertxOptions()
              .setEventLoopPoolSize(2)
              .setWorkerPoolSize(8)
              .setInternalBlockingPoolSize(4);
      options.getFileSystemOptions().setFileCachingEnabled(false);
      BusTls.apply(membership.key(), membership.node(), options.getEventBusOptions());
      options
          .getEventBusOptions()
          .setClientAuth(ClientAuth.REQUIRED)
          .setTrustAll(false)
          .setHost(membership.host())
          .setClusterPublicHost(membership.host())
          .setPort(membership.busPort())
          .setClusterPingInterval(2_000)
          .setClusterPingReplyInterval(5_000)
          .setConnectTimeout(2_000);
      return new Site(
          hazelcast,
          Vertx.builder()
              .with(options)
              .withClusterManager(new HazelcastClusterManager(hazelcast))
              .buildClustered()
              .await(),
          membership.key());
    } catch (Exception e) {
      hazelcast.shutdown();
      throw e instanceof StartupException refusal
          ? refusal
          : new StartupException(
              "cannot start the event bus on %s:%d (clusterBind, busPort): %s"
                  .formatted(membership.host(), membership.busPort(), e.getMessage()),
              e);
    }
  }

  private static void checkCompany(HazelcastInstance hazelcast, Membership membership) {
    Set<Member> members = hazelcast.getCluster().getMembers();
    for (Member member : members) {
      if (membership.node().equals(member.getAttribute(HazelcastSettings.NODE_NAME))
          && !membership.store().equals(member.getAttribute(HazelcastSettings.NODE_STORE))) {
        throw new StartupException(
            "the site already has a node named '%s', at %s; choose another --name"
                .formatted(membership.node(), member.getSocketAddress()));
      }
    }
    if (members.size() == 1 && !membership.join().isEmpty()) {
      LOG.warn(
          "Found no other node of this site at {}; working alone until one appears. Outside a fleet, the nodes of a site need the same site name and token",
          membership.join());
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

  public Board<BoardEntry> board() {
    return new Board<>(hazelcast, key, Board.MAP, BoardEntry.class);
  }

  /** Apart from the queue summaries, which are far smaller and change far more often. */
  public Board<ContentQuery.Holdings> cacheDirectory() {
    return new Board<>(hazelcast, key, Board.CACHE_MAP, ContentQuery.Holdings.class);
  }

  public Board<Colocation.Shared> readings() {
    return new Board<>(hazelcast, key, Board.MAP + ".readings", Colocation.Shared.class);
  }

  /** The bids for a macro station's permits, and its owner's leases. */
  public Board<Posting> permitBoard() {
    return new Board<>(hazelcast, key, Board.PERMIT_MAP, Posting.class);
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
      LOG.debug("Leaving the site without its consent", e);
    }
    hazelcast.shutdown();
  }
}
