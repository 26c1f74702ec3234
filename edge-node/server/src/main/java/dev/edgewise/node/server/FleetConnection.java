package dev.edgewise.node.server;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.node.core.Core;
import dev.edgewise.node.core.peers.PeerSampler;
import dev.edgewise.node.server.access.TokenStore;
import dev.edgewise.node.server.access.Tokens;
import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.support.EventLoop;
import dev.edgewise.node.support.Hosts;
import dev.edgewise.node.transport.fleet.FleetMember;
import dev.edgewise.node.transport.fleet.NodeIdentity;
import dev.edgewise.node.transport.fleet.Roster;
import dev.edgewise.node.transport.link.Links;
import dev.edgewise.node.transport.site.Site;
import io.vertx.core.Future;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A member's place in its fleet: its links, and what follows from each new roster. */
final class FleetConnection {

  private final NodeConfig config;
  private final FleetMember member;

  private final @Nullable Coordination coordination;
  private final Links links;
  private final LeaseWatch lease;
  private final @Nullable Integer linkPort;
  private final Roster.Contact contact;

  /** Blocks until it listens for links, if it does. */
  FleetConnection(
      NodeConfig config,
      FleetMember member,
      EventLoop loop,
      @Nullable Coordination coordination,
      String clusterAddress) {
    this.config = config;
    this.member = member;
    this.lease = new LeaseWatch(member, loop);
    this.coordination = coordination;
    this.links =
        loop.call(
            () -> Future.succeededFuture(new Links(member, loop, loop.context(), coordination)));
    String address = null;
    Integer port = null;
    if (coordination != null || listens()) {
      port = loop.call(this::listen);
      address = requireNonNullElse(config.advertise(), Hosts.join(config.linkBind(), port));
    }
    this.linkPort = port;
    this.contact = new Roster.Contact(address, clusterAddress, config.certificateHosts());
  }

  /** Returns where the other members of its site are, so that no {@code join} is needed. */
  static List<String> neighbours(NodeConfig config, NodeIdentity identity) {
    Set<String> addresses = new LinkedHashSet<>(config.join());
    if (identity instanceof FleetMember member) {
      boolean onLoopback = Hosts.isLoopback(Hosts.join(config.clusterBind(), 0));
      member.roster().members().stream()
          .filter(
              other -> other.site().equals(member.site()) && !other.name().equals(member.name()))
          .map(other -> other.contact().cluster())
          .filter(address -> address != null && Hosts.isLoopback(address) == onLoopback)
          .forEach(addresses::add);
    }
    return List.copyOf(addresses);
  }

  FleetMember member() {
    return member;
  }

  Links links() {
    return links;
  }

  @Nullable String linkAddress() {
    return contact.link();
  }

  @Nullable Integer linkPort() {
    return linkPort;
  }

  Optional<String> trouble() {
    return links.healthProblem(config.advertise() != null);
  }

  /** Follows the roster from now on, and begins to dial. Call it on the node's loop. */
  Future<?> start(
      Core core,
      PeerSampler sampler,
      Site site,
      Tokens tokens,
      TokenStore issued,
      BiConsumer<String, byte[]> receiver) {
    Runnable follow =
        () -> {
          tokens.accept(member.roster().tokens());
          site.lookFor(neighbours(config, member));
          sampler.follow(others());
          core.expel(name -> member.member(name).isEmpty());
        };
    follow.run();
    member.onChange(follow);
    Future<?> duties =
        coordination == null ? Future.succeededFuture() : coordination.start(issued, contact);
    lease.start();
    return duties.onSuccess(ready -> links.start(contact, receiver, sampler::overlooks));
  }

  private List<PeerSampler.Member> others() {
    Roster roster = member.roster();
    return roster.members().stream()
        .filter(other -> !other.name().equals(member.name()))
        .map(
            other ->
                new PeerSampler.Member(
                    other.name(), other.site(), other.lease() != null || roster.holdsKey(other)))
        .toList();
  }

  CompletionStage<Void> leaseOver() {
    return lease.over();
  }

  /**
   * Prefers the port that is on the roster, since other nodes can learn of a new one only while the
   * coordinator is up.
   */
  private Future<Integer> listen() {
    Optional<Integer> known =
        Optional.ofNullable(config.advertise())
            .or(() -> member.member(member.name()).map(own -> own.contact().link()))
            .flatMap(Hosts::parse)
            .map(InetSocketAddress::getPort);
    int wanted = requireNonNullElse(config.linkPort(), known.orElse(0));
    boolean anyPort =
        config.linkPort() == null && config.advertise() == null && coordination == null;
    return links
        .listen(config.linkBind(), wanted)
        .recover(taken -> anyPort ? links.listen(config.linkBind(), 0) : Future.failedFuture(taken))
        .recover(
            failure ->
                ClientListeners.cannotListen(
                    config.linkBind(), wanted, "--link-bind or --link-port", failure));
  }

  // A loopback address is of use only to a fleet that lives on one machine.
  private boolean listens() {
    boolean fleetOnLoopback =
        member
            .member(member.roster().coordinator())
            .map(coordinator -> coordinator.contact().link())
            .filter(Hosts::isLoopback)
            .isPresent();
    return !config.outboundOnly()
        && (config.advertise() != null
            || fleetOnLoopback
            || !Hosts.isLoopback(Hosts.join(config.linkBind(), 0)));
  }
}
