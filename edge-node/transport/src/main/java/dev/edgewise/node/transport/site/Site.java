package dev.edgewise.node.transport.site;

import dev.edgewise.node.support.DaemonThreads;
import dev.edgewise.node.support.Hosts;
import dev.edgewise.node.support.StartupException;
import dev.edgewise.node.transport.trust.SiteKey;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.ClientAuth;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's place in its site: a Hazelcast member, and a Vert.x clustered through it. Hazelcast
 * takes a quarter of a node's memory, so a node that knows no neighbour starts it when one comes.
 */
public final class Site implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Site.class);
  private static final int PING_INTERVAL_MS = 2_000;
  private static final int PING_TIMEOUT_MS = 5_000;
  private static final int CONNECT_TIMEOUT_MS = 2_000;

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

  private final Settings settings;
  private final ClusterPort port;
  private final String address;
  private final DeferredCluster cluster;
  private final SubscriptionRepair repair;
  private final Vertx vertx;
  private final CompletableFuture<SiteMember> member = new CompletableFuture<>();
  private final Thread waiter = DaemonThreads.named("edgewise-site").newThread(this::startOnDemand);
  private volatile List<String> neighbours;
  private volatile boolean closed;

  private Site(Settings settings, ClusterPort port, DeferredCluster cluster, Vertx vertx) {
    this.settings = settings;
    this.port = port;
    this.address = Hosts.join(settings.host(), port.number());
    this.cluster = cluster;
    this.repair = new SubscriptionRepair(cluster);
    this.vertx = vertx;
    this.neighbours = settings.join();
  }

  /** Blocks until it has joined the members it can reach, which may be none. */
  public static Site join(Settings settings) {
    ClusterPort port;
    try {
      port = ClusterPort.open(settings.host(), settings.port(), settings.takeNextFreePort());
    } catch (IOException e) {
      throw cannotStartMember(settings, e);
    }
    DeferredCluster cluster = new DeferredCluster(port::stopWaiting);
    Site site;
    try {
      site = new Site(settings, port, cluster, startBus(settings, cluster));
    } catch (Exception e) {
      port.close();
      throw new StartupException(
          "cannot start the event bus on %s:%d (clusterBind, busPort): %s"
              .formatted(settings.host(), settings.busPort(), e.getMessage()),
          e);
    }
    if (settings.join().isEmpty()) {

      site.waiter.start();
      return site;
    }
    try {
      site.startMember();
      return site;
    } catch (Exception e) {
      site.close();
      throw e instanceof StartupException refusal ? refusal : cannotStartMember(settings, e);
    }
  }

  private static StartupException cannotStartMember(Settings settings, Exception cause) {
    return new StartupException(
        "cannot start the site's member on %s:%d (clusterBind, clusterPort): %s"
            .formatted(settings.host(), settings.port(), cause.getMessage()),
        cause);
  }

  private static Vertx startBus(Settings settings, DeferredCluster cluster) {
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
        .setClusterPingInterval(PING_INTERVAL_MS)
        .setClusterPingReplyInterval(PING_TIMEOUT_MS)
        .setConnectTimeout(CONNECT_TIMEOUT_MS);
    return Vertx.builder().with(options).withClusterManager(cluster).buildClustered().await();
  }

  private void startOnDemand() {
    try {
      port.awaitNeighbour();
      if (!closed) {
        startMember();
      }
    } catch (Exception e) {
      LOG.error("Cannot start the site's member; this node stays alone until it is restarted", e);
      cluster.giveUp(e);
      port.close();
    }
  }

  private void startMember() {
    SiteMember started = new SiteMember(settings, neighbours, port, cluster.getNodeId());
    try {
      if (!settings.join().isEmpty()) {
        started.checkOthers();
      }
      cluster.attach(started.manager());
    } catch (Exception e) {
      started.close();
      throw e;
    }
    // Only now may the boards tell neighbours of this node, as their messages will find it.
    member.complete(started);
    repair.start();
    passOnNeighbours();
  }

  /** Returns whether Hazelcast runs. */
  public boolean hasMember() {
    return member.isDone();
  }

  public Vertx vertx() {
    return vertx;
  }

  /** Returns what other nodes put in their {@code join}. */
  public String address() {
    return address;
  }

  /**
   * Opens the board for one kind of entry. Each has its own map, as their sizes and rates differ.
   */
  public <T> Board<T> board(String kind, Class<T> type) {
    return new Board<>(
        member.thenApply(started -> started.hazelcast()),
        settings.node(),
        settings.key(),
        Board.MAP + "." + kind,
        type);
  }

  /**
   * Returns the members that run the first release, which states no protocol. Anyone who reaches
   * Hazelcast's port can claim a name, so they are for display only. It does not block.
   */
  public Stream<String> outdatedNodes() {
    return hasMember() ? member.join().outdatedNodes() : Stream.empty();
  }

  /** Replaces the addresses at which it searches for other members. It does not block. */
  public void lookFor(List<String> members) {
    neighbours = members;
    if (!members.isEmpty()) {
      port.stopWaiting();
    }
    passOnNeighbours();
  }

  private synchronized void passOnNeighbours() {
    if (hasMember()) {
      member.join().lookFor(neighbours);
    }
  }

  @Override
  public void close() {
    closed = true;
    port.stopWaiting();
    try {
      waiter.join(); // A member that is starting would be left behind.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    repair.close();
    cluster.giveUp(new IllegalStateException("the node has stopped"));
    try {
      vertx.close().await(5, TimeUnit.SECONDS);
    } catch (TimeoutException | RuntimeException e) {
      LOG.debug("The event bus did not close in time", e);
    }
    if (hasMember()) {
      member.join().close();
    }
    port.close();
  }
}
