package dev.edgewise.node.transport.link;

import static java.util.Objects.requireNonNull;

import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.transport.fleet.FleetMember;
import dev.edgewise.node.transport.fleet.Roster;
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
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A fleet member's links: it listens, dials, spreads the roster and relays. On the node's loop. */
public final class Links {
  /*
   * Each node dials the coordinator and the other sites' nodes in its sample, so a pair
   * may have two links and either serves. Two nodes that cannot dial each other meet through any
   * node that has a link to both.
   */

  private static final Logger LOG = LoggerFactory.getLogger(Links.class);
  private static final long TICK_MICROS = 250_000;
  private static final long PULSE_MICROS = 1_000_000;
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
  private final Map<String, Dialler> diallers = new HashMap<>();
  private BiConsumer<String, byte[]> receiver = (from, bytes) -> {};
  private Predicate<String> overlooked = node -> false;
  private Roster.@Nullable Contact contact;
  private @Nullable String refusal;
  private long pulseAt;
  private boolean warnedOfExpiry;
  private boolean stopped;

  public Links(FleetMember self, Loop loop, Context context, @Nullable Registrar registrar) {
    this.self = self;
    this.loop = loop;
    this.context = context;
    this.registrar = registrar;
    this.client =
        context
            .owner()
            .createNetClient(
                self.linkTls()
                    .applyTo(new NetClientOptions())
                    .setHostnameVerificationAlgorithm("")
                    .setConnectTimeout(CONNECT_TIMEOUT_MILLIS));
  }

  /** Returns the port that it listens on. */
  public Future<Integer> listen(String host, int port) {
    // A certificate is asked for and not required, because a node that enrols has none yet.
    return context
        .owner()
        .createNetServer(
            self.linkTls().applyTo(new NetServerOptions()).setClientAuth(ClientAuth.REQUEST))
        .exceptionHandler(failure -> LOG.debug("A handshake failed", failure))
        .connectHandler(
            socket -> {
              Link link = new Link(socket, loop);
              if (contact == null) {
                link.close();
              } else {
                Optional.ofNullable(diallers.get(link.peer)).ifPresent(Dialler::tryAfresh);
                take(link, () -> {});
                makeRoom();
              }
            })
        .listen(port, host)
        .map(NetServer::actualPort);
  }

  /**
   * Begins to dial. The receiver gets each sealed envelope for this node, and its claimed sender.
   */
  public void start(
      Roster.Contact own, BiConsumer<String, byte[]> parcels, Predicate<String> outsideSample) {
    contact = own;
    overlooked = outsideSample;
    receiver = parcels;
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

  /** Best effort, like a datagram. An urgent one must be small, and may overtake the others. */
  public void send(String node, byte[] sealed, boolean urgent) {
    routes
        .toward(node)
        .ifPresent(
            link ->
                link.send(
                    new LinkFrame(new LinkMessage.Parcel(self.name(), node, urgent), sealed)));
  }

  /** Says what the operator must mend: a revocation, or an address that no peer can dial. */
  public Optional<String> trouble(boolean addressIsConfigured) {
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
    Link witness = reporting.get(0);
    return Optional.of(
        "%s cannot reach it at %s (%s); correct the setting 'advertise', or set 'outboundOnly'"
            .formatted(witness.peer, address, requireNonNull(witness.dialReport).error()));
  }

  // The oldest goes. Were the newest refused, idle strangers could keep every member out.
  private void makeRoom() {
    List<Link> unadmitted = open.stream().filter(link -> !link.admitted).toList();
    if (unadmitted.size() > MAX_UNADMITTED) {
      unadmitted.get(0).close();
    }
  }

  private void take(Link link, Runnable onClose) {
    open.add(link);
    link.start(
        frame -> receive(link, frame),
        () -> {
          open.remove(link);
          routes.remove(link);
          onClose.run();
        });
    judge(link);
    pulse(link, routes.neighbours());
  }

  /** Admits the link, drops it, or leaves it waiting for an exchange of rosters. */
  private void judge(Link link) {
    if (link.certificate == null) {
      return;
    }
    if (self.isRevoked(link.certificate)) {
      link.admitted = false;
      routes.remove(link);
      link.sendLast(new LinkMessage.Refused("it has been revoked from the fleet"));
    } else if (!link.admitted && self.admits(link.certificate, rosterIsCurrent())) {
      // Expiry is judged once: a link that is up is not cut for the coordinator's absence.
      link.admitted = true;
      routes.add(link);
      Optional.ofNullable(diallers.get(link.peer)).ifPresent(Dialler::admitted);
    }
  }

  private boolean rosterIsCurrent() {
    return registrar != null || routes.direct(self.roster().coordinator()).isPresent();
  }

  private void receive(Link link, LinkFrame frame) {
    LinkMessage message = frame.message();
    if (link.certificate == null) {
      enrol(link, message);
    } else if (message instanceof LinkMessage.Pulse pulse) {
      receivePulse(link, pulse);
    } else if (message instanceof LinkMessage.NewRoster update) {
      self.offer(update.roster(), context);
    } else if (link.admitted) {
      receiveFromMember(link, frame);
    }
  }

  private void receivePulse(Link link, LinkMessage.Pulse pulse) {
    link.reach = pulse.reach() == null ? link.reach : Set.copyOf(pulse.reach());
    link.dialReport = pulse.dial();
    long version = self.roster().version();
    boolean listed = self.listingOf(requireNonNull(link.certificate)).isPresent();
    if (listed
        && pulse.rosterVersion() < version
        && link.rosterVersionSent < version
        && link.send(new LinkMessage.NewRoster(self.signedRoster()))) {
      link.rosterVersionSent = version;
    } else if (!link.admitted && pulse.rosterVersion() == version) {
      // No roster will help now.
      if (listed && !warnedOfExpiry) {
        warnedOfExpiry = true;
        LOG.warn(
            "By this machine's clock the certificate of {} has expired; correct the clock, or bring the coordinator back",
            link.peer);
      }
      link.close();
    }
  }

  private void receiveFromMember(Link link, LinkFrame frame) {
    if (frame.message() instanceof LinkMessage.Parcel parcel) {
      if (parcel.to().equals(self.name())) {
        receiver.accept(parcel.from(), frame.tail());
      } else if (parcel.from().equals(link.peer)) {
        routes.direct(parcel.to()).ifPresent(onward -> onward.send(frame));
      }
    } else if (frame.message() instanceof LinkMessage.Announce announce && registrar != null) {
      registrar.announce(link.peer, announce.contact());
    } else if (frame.message() instanceof LinkMessage.Refused refused
        && link.peer.equals(self.roster().coordinator())
        && refusal == null) {
      refusal = refused.reason();
      LOG.error("The coordinator turned this node away: {}", refusal);
    }
  }

  private void enrol(Link link, LinkMessage message) {
    if (message instanceof LinkMessage.Enrol request && registrar != null && !link.askedToEnrol) {
      link.askedToEnrol = true;
      registrar
          .enrol(request)
          .onComplete(
              enrolled -> link.sendLast(new LinkMessage.Welcome(enrolled)),
              failure -> link.sendLast(new LinkMessage.Refused(Refusals.of(failure).getMessage())));
    } else {
      link.close();
    }
  }

  private void rosterChanged() {
    Map<String, String> wanted = new HashMap<>();
    for (Roster.Member member : self.roster().members()) {
      boolean needed =
          !member.site().equals(self.site()) || member.name().equals(self.roster().coordinator());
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
    List.copyOf(open).forEach(this::judge);
    pulseAt = 0;
  }

  private void tick() {
    if (stopped) {
      return;
    }
    loop.after(TICK_MICROS, this::tick);
    long now = loop.nowMicros();
    for (Link link : List.copyOf(open)) {
      if (now - link.heardAt > SILENCE_MICROS
          || ((!link.admitted || overlooked.test(link.peer))
              && now - link.openedAt > ADMISSION_MICROS)) {
        link.close();
      }
    }
    diallers.forEach(
        (peer, dialler) -> {
          if (!overlooked.test(peer)) {
            dialler.dialIfDue(client, this::take);
          }
        });
    if (now >= pulseAt) {
      pulseAt = now + PULSE_MICROS;
      List<String> reach = routes.neighbours();
      List.copyOf(open).forEach(link -> pulse(link, reach));
      announce(requireNonNull(contact));
    }
  }

  private void pulse(Link link, List<String> reach) {
    if (link.certificate != null) {
      Dialler dialler = diallers.get(link.peer);
      boolean news = link.admitted && !reach.equals(link.reachSent);
      if (link.send(
              new LinkMessage.Pulse(
                  self.roster().version(),
                  news ? reach : null,
                  dialler == null ? null : dialler.report()))
          && news) {
        link.reachSent = reach;
      }
    }
  }

  private void announce(Roster.Contact own) {
    if (self.member(self.name()).filter(listed -> listed.contact().equals(own)).isPresent()) {
      return;
    }
    if (registrar != null) {
      registrar.announce(self.name(), own);
    } else {
      routes
          .direct(self.roster().coordinator())
          .ifPresent(link -> link.send(new LinkMessage.Announce(own)));
    }
  }
}
