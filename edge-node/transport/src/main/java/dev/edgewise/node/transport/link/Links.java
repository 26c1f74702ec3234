package dev.edgewise.node.transport.link;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.transport.fleet.FleetMember;
import dev.edgewise.node.transport.fleet.Lineage;
import dev.edgewise.node.transport.fleet.Roster;
import dev.edgewise.node.transport.tunnel.Segment;
import dev.edgewise.node.transport.tunnel.Tunnels;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetServerOptions;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A fleet member's links: it listens, dials, spreads the roster and relays. On the node's loop. */
public final class Links {
  /*
   * Each node dials the coordinator, its standbys and the other sites' nodes in its sample, so a pair
   * may have two links and either serves. Two nodes that cannot dial each other meet through any
   * node that has a link to both, which forwards the segments of their tunnels.
   *
   * A link to a node of the first release is kept open, to show that it needs an upgrade, but is no
   * route.
   */

  private static final Logger LOG = LoggerFactory.getLogger(Links.class);
  private static final long TICK_MICROS = 250_000;
  private static final long HEARTBEAT_MICROS = 1_000_000;
  private static final long SILENCE_MICROS = 5_000_000;
  private static final long ADMISSION_MICROS = 30_000_000;
  private static final int CONNECT_TIMEOUT_MILLIS = 3_000;
  private static final int MAX_UNADMITTED = 256;

  private final FleetMember self;
  private final Loop loop;
  private final Context context;
  private final @Nullable Registrar registrar;
  private final NetClient client;
  private final Set<Link> open = new LinkedHashSet<>();
  private final LinkRoutes routes = new LinkRoutes();
  private final Tunnels tunnels;
  private final Map<String, Dialler> diallers = new HashMap<>();
  private BiConsumer<String, byte[]> receiver = (from, bytes) -> {};
  private Predicate<String> outsideSample = node -> false;
  private Roster.@Nullable Contact contact;
  private @Nullable String refusal;
  private long heartbeatAtMicros;
  private boolean warnedOfExpiry;
  private boolean stopped;

  public Links(FleetMember self, Loop loop, Context context, @Nullable Registrar registrar) {
    this.self = self;
    this.loop = loop;
    this.context = context;
    this.registrar = registrar;
    this.tunnels =
        new Tunnels(
            self, loop, Tunnels.workersOf(context), (from, bytes) -> receiver.accept(from, bytes));
    this.client =
        context
            .owner()
            .createNetClient(
                self.mutualTls()
                    .applyTo(new NetClientOptions(), Frames.PROTOCOL)
                    .setHostnameVerificationAlgorithm("")
                    .setConnectTimeout(CONNECT_TIMEOUT_MILLIS));
  }

  /** Returns the port that it listens on. */
  public Future<Integer> listen(String host, int port) {
    // A certificate is asked for and not required, because a node that enrols has none yet.
    return context
        .owner()
        .createNetServer(
            self.mutualTls()
                .applyTo(new NetServerOptions(), Frames.PROTOCOL)
                .setClientAuth(ClientAuth.REQUEST))
        .exceptionHandler(failure -> LOG.debug("A handshake failed", failure))
        .connectHandler(
            socket -> {
              Link link = new Link(socket, loop);
              if (contact == null) {
                link.close();
              } else {
                Optional.ofNullable(diallers.get(link.peer)).ifPresent(Dialler::resetBackOff);
                register(link, () -> {});
                limitUnadmitted();
              }
            })
        .listen(port, host)
        .map(NetServer::actualPort);
  }

  /** Begins to dial. The receiver gets each envelope for this node, with its proven sender. */
  public void start(
      Roster.Contact own, BiConsumer<String, byte[]> envelopes, Predicate<String> notSampled) {
    contact = own;
    outsideSample = notSampled;
    receiver = envelopes;
    self.onChange(this::rosterChanged);
    rosterChanged();
    tick();
  }

  public void stop() {
    stopped = true;
    List.copyOf(open).forEach(Link::close);
  }

  public boolean reaches(String node) {
    return routes.toward(node).isPresent();
  }

  /** Best effort, like a datagram. A heartbeat must be small, and may overtake the others. */
  public void send(String node, byte[] envelope, boolean heartbeat) {
    Link link = routes.toward(node).orElse(null);
    if (link != null && link.peer.equals(node)) {
      link.send(new LinkMessage.Direct(envelope), heartbeat);
    } else if (link != null) {
      tunnels.send(node, envelope, heartbeat, through(link, node));
    }
  }

  private Segment.Carrier through(Link relay, String node) {
    return (segment, urgent) ->
        relay.send(new LinkMessage.Relayed(self.name(), node, urgent, segment), urgent);
  }

  /** Returns the members of the first release that have a link to this node or to a neighbour. */
  public Stream<String> outdatedNodes() {
    return Stream.concat(
        neighbours().outdated().stream(),
        routes.links().flatMap(link -> link.neighbours.outdated().stream()));
  }

  private LinkMessage.Neighbours neighbours() {
    return new LinkMessage.Neighbours(
        routes.neighbours(),
        open.stream()
            .filter(link -> link.outdated && link.admitted)
            .map(link -> link.peer)
            .collect(Collectors.toSet()));
  }

  /** Says what the operator must fix: a revocation, or an address that no peer can dial. */
  public Optional<String> healthProblem(boolean addressIsConfigured) {
    String address = contact == null ? null : contact.link();
    List<Link> reporting =
        routes
            .links()
            .filter(link -> link.dialReport != null && link.dialReport.address().equals(address))
            .toList();
    if (refusal != null
        || !addressIsConfigured
        || reporting.isEmpty()
        || reporting.stream().anyMatch(link -> requireNonNull(link.dialReport).error() == null)) {
      return Optional.ofNullable(refusal);
    }
    Link reporter = reporting.get(0);
    return Optional.of(
        "%s cannot reach it at %s (%s); correct the setting 'advertise', or set 'outboundOnly'"
            .formatted(reporter.peer, address, requireNonNull(reporter.dialReport).error()));
  }

  // Closes the oldest. If it refused the newest, idle connections could keep every member out.
  private void limitUnadmitted() {
    List<Link> unadmitted = open.stream().filter(link -> !link.admitted).toList();
    if (unadmitted.size() > MAX_UNADMITTED) {
      unadmitted.get(0).close();
    }
  }

  private void register(Link link, Runnable onClose) {
    open.add(link);
    link.start(
        message -> receive(link, message),
        () -> {
          open.remove(link);
          routes.remove(link);
          onClose.run();
        });
    checkAdmission(link);
    sendHeartbeat(link, neighbours());
    if (link.outdated && link.certificate == null) {
      // The other end will hang up. Closing here, with its request unread, could discard the
      // answer.
      link.send(new LinkMessage.Refused("this node runs an older release, and needs an upgrade"));
    }
  }

  /** Admits the link, drops it, or leaves it waiting for an exchange of rosters. */
  private void checkAdmission(Link link) {
    if (link.certificate == null) {
      return;
    }
    if (self.isRevoked(link.certificate)) {
      link.admitted = false;
      routes.remove(link);
      link.sendLast(new LinkMessage.Refused("it has been revoked from the fleet"));
    } else if (link.admitted && self.listingOf(link.certificate).isEmpty()) {
      // The roster lists only the latest revocations.
      link.admitted = false;
      link.close();
    } else if (!link.admitted && self.admits(link.certificate, rosterIsCurrent())) {
      // Expiry is checked once: a link that is up is not cut for the coordinator's absence.
      link.admitted = true;
      if (!link.outdated) {
        routes.add(link);
      }
      Optional.ofNullable(diallers.get(link.peer)).ifPresent(Dialler::admitted);
    }
  }

  private boolean rosterIsCurrent() {
    return isCoordinator() || routes.direct(self.roster().coordinator()).isPresent();
  }

  private boolean isCoordinator() {
    return self.name().equals(self.roster().coordinator());
  }

  private void receive(Link link, LinkMessage message) {
    if (link.certificate == null) {
      enrol(link, message);
    } else if (message instanceof LinkMessage.Heartbeat heartbeat) {
      receiveHeartbeat(link, heartbeat);
    } else if (message instanceof LinkMessage.NewRoster update) {
      receiveRoster(update.roster());
    } else if (link.admitted) {
      receiveFromMember(link, message);
    }
  }

  private void receiveRoster(Roster.Signed signed) {
    self.offer(signed, context);
    if (registrar != null) {
      self.open(signed)
          .filter(other -> !self.roster().hasSeen(other.stamp()))
          .ifPresent(registrar::reconcile);
    }
  }

  /**
   * Asks for the other end's roster if the coordinator's does not build on it, even though its
   * version is no higher. That is how a restored or a new coordinator learns what it lacks.
   */
  private boolean askForRoster(Link link, LinkMessage.Heartbeat heartbeat) {
    Lineage.Stamp theirs =
        new Lineage.Stamp(
            requireNonNullElse(heartbeat.rosterSigner(), Lineage.UNNAMED),
            heartbeat.rosterVersion());
    // The question is a heartbeat with version 0, which every release answers with its roster.
    boolean asks =
        isCoordinator()
            && theirs.version() > 0
            && theirs.version() <= self.roster().version()
            && !theirs.equals(link.rosterAskedFor)
            && !self.roster().hasSeen(theirs)
            && link.send(new LinkMessage.Heartbeat(0, null, dialReport(link), null));
    if (asks) {
      link.rosterAskedFor = theirs;
    }
    return asks;
  }

  private void receiveHeartbeat(Link link, LinkMessage.Heartbeat heartbeat) {
    link.neighbours = requireNonNullElse(heartbeat.neighbours(), link.neighbours);
    link.dialReport = heartbeat.dial();
    if (askForRoster(link, heartbeat)) {
      return;
    }
    long version = self.roster().version();
    boolean listed = self.listingOf(requireNonNull(link.certificate)).isPresent();
    if (listed
        && heartbeat.rosterVersion() < version
        && link.rosterVersionSent < version
        && link.send(new LinkMessage.NewRoster(self.signedRoster()), false)) {
      link.rosterVersionSent = version;
    } else if (!link.admitted && heartbeat.rosterVersion() == version) {
      // Both ends have the same roster, so no newer one will come to admit the link.
      if (listed && !warnedOfExpiry) {
        warnedOfExpiry = true;
        LOG.warn(
            "By this machine's clock the certificate of {} has expired; correct the clock, or bring the coordinator back",
            link.peer);
      }
      link.close();
    }
  }

  private void receiveFromMember(Link link, LinkMessage message) {
    if (message instanceof LinkMessage.Direct direct) {
      receiver.accept(link.peer, direct.envelope());
    } else if (message instanceof LinkMessage.Relayed relayed) {
      if (relayed.to().equals(self.name())) {
        tunnels.receive(relayed.from(), relayed.segment(), through(link, relayed.from()));
      } else if (relayed.from().equals(link.peer)) {
        routes.direct(relayed.to()).ifPresent(onward -> onward.send(relayed, relayed.urgent()));
      }
    } else if (message instanceof LinkMessage.Announce announce && registrar != null) {
      registrar.announce(link.peer, announce.contact());
    } else if (message instanceof LinkMessage.Refused refused
        && self.member(link.peer).filter(self.roster()::holdsKey).isPresent()
        && refusal == null) {
      refusal = refused.reason();
      LOG.error("The coordinator turned this node away: {}", refusal);
      Optional.ofNullable(registrar).ifPresent(Registrar::revoked);
    }
  }

  private void enrol(Link link, LinkMessage message) {
    if (message instanceof LinkMessage.Enrol request && registrar != null && !link.askedToEnrol) {
      link.askedToEnrol = true;
      registrar
          .enrol(request)
          .onComplete(
              link::sendLast,
              failure -> link.sendLast(new LinkMessage.Refused(Refusals.of(failure).getMessage())));
    } else {
      link.close();
    }
  }

  private void rosterChanged() {
    Map<String, String> wanted = new HashMap<>();
    for (Roster.Member member : self.roster().members()) {
      boolean needed = !member.site().equals(self.site()) || self.roster().holdsKey(member);
      if (needed && member.contact().link() != null && !member.name().equals(self.name())) {
        wanted.put(member.name(), member.contact().link());
      }
    }
    diallers
        .entrySet()
        .removeIf(dialler -> !dialler.getValue().address().equals(wanted.get(dialler.getKey())));
    wanted.forEach(
        (peer, address) ->
            diallers.computeIfAbsent(peer, same -> new Dialler(peer, address, loop)));
    List.copyOf(open).forEach(this::checkAdmission);
    heartbeatAtMicros = 0;
  }

  private void tick() {
    if (stopped) {
      return;
    }
    loop.after(TICK_MICROS, this::tick);
    long now = loop.nowMicros();
    for (Link link : List.copyOf(open)) {
      if (now - link.heardAtMicros > SILENCE_MICROS
          || ((!link.admitted || outsideSample.test(link.peer))
              && now - link.openedAtMicros > ADMISSION_MICROS)) {
        link.close();
      }
    }
    diallers.forEach(
        (peer, dialler) -> {
          if (!outsideSample.test(peer)) {
            dialler.dialIfDue(client, this::register);
          }
        });
    if (now >= heartbeatAtMicros) {
      heartbeatAtMicros = now + HEARTBEAT_MICROS;
      LinkMessage.Neighbours neighbours = neighbours();
      List.copyOf(open).forEach(link -> sendHeartbeat(link, neighbours));
      announce(requireNonNull(contact));
    }
  }

  private void sendHeartbeat(Link link, LinkMessage.Neighbours neighbours) {
    if (link.certificate != null) {
      boolean changed = link.admitted && !neighbours.equals(link.neighboursSent);
      if (link.send(
              new LinkMessage.Heartbeat(
                  self.roster().version(),
                  changed ? neighbours : null,
                  dialReport(link),
                  self.roster().stamp().signer()))
          && changed) {
        link.neighboursSent = neighbours;
      }
    }
  }

  private LinkMessage.@Nullable DialReport dialReport(Link link) {
    Dialler dialler = diallers.get(link.peer);
    return dialler == null ? null : dialler.report();
  }

  private void announce(Roster.Contact own) {
    if (self.member(self.name()).filter(listed -> listed.contact().equals(own)).isPresent()) {
      return;
    }
    if (registrar != null && isCoordinator()) {
      registrar.announce(self.name(), own);
    } else {
      routes
          .direct(self.roster().coordinator())
          .ifPresent(link -> link.send(new LinkMessage.Announce(own)));
    }
  }
}
