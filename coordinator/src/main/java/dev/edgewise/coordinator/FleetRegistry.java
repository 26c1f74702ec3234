package dev.edgewise.coordinator;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.node.core.port.WallClock;
import dev.edgewise.node.model.node.MachineLease;
import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.support.Hosts;
import dev.edgewise.node.support.PrivateFile;
import dev.edgewise.node.support.StartupException;
import dev.edgewise.node.transport.fleet.FleetFiles;
import dev.edgewise.node.transport.fleet.Invitation;
import dev.edgewise.node.transport.fleet.Membership;
import dev.edgewise.node.transport.fleet.Roster;
import dev.edgewise.node.transport.fleet.TokenGrant;
import dev.edgewise.node.transport.link.LinkMessage;
import dev.edgewise.node.transport.trust.Authority;
import dev.edgewise.node.transport.trust.Crypto;
import dev.edgewise.node.transport.trust.StoredKey;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The fleet as its coordinator stores it. Each change is durable before it is returned. Blocking.
 */
final class FleetRegistry {
  private static final int MAX_MEMBERS = 4_000;
  private static final int MAX_INVITATIONS = 1_000;
  private static final int MAX_REVOKED_KEYS = 4_000;
  private static final int MAX_HOSTS = 64;

  /** What never changes. Each site's secret is derived from the seed. */
  private record Secrets(Authority authority, String seed) {}

  private record State(Roster roster, List<StoredInvitation> tickets) {}

  private final Secrets secrets;
  private final PrivateFile<State> file;
  private final Duration certificateLifetime;
  private final boolean cells;
  private final ClockSteps clock;

  /**
   * The tickets from before this start. A step of the clock does not move them, as it may be a
   * correction.
   */
  private final Set<String> inherited;

  private State state;
  private boolean steppedSinceRenewal;
  private volatile long versionInForce;

  /** Opens the fleet, or creates it with this node as its first member. */
  FleetRegistry(
      FleetFiles files,
      NodeConfig config,
      Duration certificateLifetime,
      boolean cells,
      ClockSteps clock) {
    this.cells = cells;
    this.clock = clock;
    this.certificateLifetime = certificateLifetime;
    this.file = new PrivateFile<>(files.directory().resolve("registry.json"), State.class);
    Optional<State> stored = file.read();
    if (stored.isEmpty() && files.membership().read().isPresent()) {
      throw new IllegalArgumentException(
          config.name()
              + " is a member of a fleet whose registry is not in "
              + files.directory()
              + "; start it with 'edgewise node', or restore a backup");
    }
    PrivateFile<Secrets> secretsFile =
        new PrivateFile<>(files.directory().resolve("authority.json"), Secrets.class);
    Secrets found =
        secretsFile.readOrCreate(
            () -> {
              if (stored.isPresent()) {
                throw new StartupException(
                    files.directory().resolve("authority.json")
                        + " is missing; restore it from a backup");
              }
              return new Secrets(
                  Authority.create(
                      "Edgewise fleet " + Crypto.newSecret().substring(0, 8), StoredKey.generate()),
                  Crypto.newSecret());
            });
    Secrets lasting = new Secrets(found.authority().withoutExpiry(), found.seed());
    this.secrets = lasting.equals(found) ? found : secretsFile.write(lasting);
    this.state =
        stored.orElseGet(
            () ->
                new State(
                    new Roster(0, config.name(), List.of(), List.of(), List.of(), null, cells),
                    List.of()));
    this.inherited =
        state.tickets().stream().map(StoredInvitation::digest).collect(Collectors.toSet());
    if (stored.isEmpty()) {
      commit(
          List.of(
              member(
                  config.name(),
                  config.site(),
                  files.nodeKey().toPair().getPublic(),
                  new Roster.Contact(null, null, config.certificateHosts()),
                  null)));
    }
    renew();
  }

  synchronized Stream<String> names() {
    return state.roster().members().stream().map(Roster.Member::name);
  }

  synchronized Roster.Signed signed() {
    return Roster.Signed.by(secrets.authority(), state.roster());
  }

  synchronized Membership enrolled(String node) {
    String site = find(node).orElseThrow().site();
    return new Membership(
        secrets.authority().certificate(), Crypto.digest(secrets.seed() + " " + site), signed());
  }

  synchronized Admin.NewInvitation invite(@Nullable String site, Duration validFor) {
    return invite(site, validFor, null);
  }

  /** A cloud machine is a site of its own, so its name is that of the site. */
  synchronized Admin.NewInvitation invite(
      @Nullable String site, Duration validFor, @Nullable MachineLease lease) {
    List<StoredInvitation> tickets = liveTickets();
    if (tickets.size() >= MAX_INVITATIONS) {
      throw new EdgewiseException(
          409, "the limit of " + MAX_INVITATIONS + " unexpired invitations is reached");
    }
    Roster.Member coordinator = find(state.roster().coordinator()).orElseThrow();
    Invitation invitation =
        new Invitation(
            requireNonNull(coordinator.contact().link()),
            Crypto.fingerprint(keyOf(coordinator)),
            Crypto.newSecret(),
            lease == null ? null : site);
    Instant now = clock.now();
    Instant expiresAt = now.plus(validFor).truncatedTo(ChronoUnit.MILLIS);
    tickets.add(
        new StoredInvitation(
            Crypto.digest(invitation.secret()), site, now, expiresAt, null, lease));
    state = file.write(new State(state.roster(), tickets));
    return new Admin.NewInvitation(invitation.toWord(), expiresAt);
  }

  synchronized Membership enrol(LinkMessage.Enrol request) {
    List<StoredInvitation> tickets = liveTickets();
    String digest = Crypto.digest(request.secret());
    StoredInvitation ticket =
        tickets.stream()
            .filter(each -> each.digest().equals(digest))
            .findFirst()
            .orElseThrow(
                () ->
                    refusal(
                        "the invitation has expired, or is not this fleet's; print another with 'edgewise invite'"));
    PublicKey key = Crypto.publicKey(request.publicKey());
    Optional<Roster.Member> namesake = find(request.name());
    if (ticket.usedByKey() != null) {
      if (ticket.usedByKey().equals(Crypto.fingerprint(key))
          && namesake.filter(known -> keyOf(known).equals(key)).isPresent()) {
        return enrolled(request.name());
      }
      throw refusal("the invitation has been used; print another with 'edgewise invite'");
    }
    String site = requireNonNullElse(ticket.site(), request.site());
    if (ticket.lease() != null && !request.name().equals(site)) {
      throw refusal("the invitation is for the cloud machine " + site);
    }
    checkNewcomer(request, key, site, namesake.isPresent());
    tickets.set(tickets.indexOf(ticket), ticket.usedBy(Crypto.fingerprint(key)));
    commit(
        with(member(request.name(), site, key, request.contact(), ticket.lease())),
        state.roster().revokedKeys(),
        state.roster().tokens(),
        tickets);
    return enrolled(request.name());
  }

  /** Records a member's addresses, with a new certificate if its host names have changed. */
  synchronized boolean announce(String node, Roster.Contact contact) {
    check(contact);
    Optional<Roster.Member> moved = find(node).filter(known -> !known.contact().equals(contact));
    moved.ifPresent(
        known ->
            commit(
                with(
                    known.contact().hosts().equals(contact.hosts())
                        ? new Roster.Member(
                            node, known.site(), known.certificate(), contact, known.lease())
                        : member(node, known.site(), keyOf(known), contact, known.lease()))));
    return moved.isPresent();
  }

  synchronized boolean extend(String machine, MachineLease lease) {
    Optional<Roster.Member> rented = find(machine).filter(known -> known.lease() != null);
    rented.ifPresent(
        known ->
            commit(
                with(
                    new Roster.Member(
                        machine, known.site(), known.certificate(), known.contact(), lease))));
    return rented.isPresent();
  }

  synchronized boolean revoke(String node) {
    Roster roster = state.roster();
    if (node.equals(roster.coordinator())) {
      throw new EdgewiseException(409, "the coordinator cannot revoke itself");
    }
    Roster.Member member =
        find(node)
            .orElseThrow(() -> new EdgewiseException(404, "the fleet has no node '" + node + "'"));
    commit(
        roster.members().stream().filter(other -> !other.equals(member)).toList(),
        Stream.concat(Stream.of(Crypto.fingerprint(keyOf(member))), roster.revokedKeys().stream())
            .limit(MAX_REVOKED_KEYS)
            .toList(),
        roster.tokens(),
        liveTickets());
    return true;
  }

  synchronized boolean setTokens(List<TokenGrant> tokens) {
    boolean changed = !tokens.equals(state.roster().tokens());
    if (changed) {
      commit(state.roster().members(), state.roster().revokedKeys(), tokens, liveTickets());
    }
    return changed;
  }

  /** Reissues each certificate that has used a third of its life, which leaves two for outages. */
  synchronized boolean renew() {
    steppedSinceRenewal = false;
    List<Roster.Member> members =
        state.roster().members().stream()
            .map(
                each ->
                    isDue(Crypto.certificate(each.certificate()))
                        ? member(
                            each.name(), each.site(), keyOf(each), each.contact(), each.lease())
                        : each)
            .toList();
    boolean changed =
        !members.equals(state.roster().members())
            || !secrets.authority().certificate().equals(state.roster().authority())
            || !Objects.equals(cells, state.roster().cells());
    if (changed) {
      commit(members);
    }
    return changed;
  }

  /** Renews at once after a step of the clock, which may have put certificates out of date. */
  synchronized boolean renewIfStepped() {
    followClock();
    return steppedSinceRenewal && renew();
  }

  /**
   * Keeps later rosters above the one in force, which a restored registry may trail. Never blocks.
   */
  void stayAbove(long version) {
    versionInForce = version;
  }

  private boolean isDue(X509Certificate certificate) {
    Instant threshold = clock.now().plus(certificateLifetime.multipliedBy(2).dividedBy(3));
    // The first release began them at the time of issue, which a client's clock may not have
    // reached.
    return certificate.getNotAfter().toInstant().isBefore(threshold)
        || certificate.getNotBefore().toInstant().isAfter(Instant.EPOCH);
  }

  // With the clock unset it would issue expired certificates, so it copies the end of its own.
  private Instant nextExpiry() {
    Instant usual = clock.now().plus(certificateLifetime);
    return find(state.roster().coordinator())
        .map(own -> Crypto.certificate(own.certificate()).getNotAfter().toInstant())
        .filter(own -> WallClock.isUnset(clock.now()) && own.isAfter(usual))
        .orElse(usual);
  }

  private void followClock() {
    clock
        .take()
        .ifPresent(
            step -> {
              steppedSinceRenewal = true;
              state =
                  new State(
                      state.roster(),
                      state.tickets().stream()
                          .map(
                              ticket ->
                                  inherited.contains(ticket.digest()) ? ticket : ticket.after(step))
                          .toList());
              file.write(state);
            });
  }

  private void checkNewcomer(
      LinkMessage.Enrol request, PublicKey key, String site, boolean nameTaken) {
    Admin.checkName("name", request.name());
    Admin.checkName("site", site);
    check(request.contact());
    if (!request.site().equals(site) && !request.site().equals(NodeConfig.DEFAULT_SITE)) {
      throw refusal(
          "the invitation is for the site '%s', not '%s'".formatted(site, request.site()));
    }
    if (nameTaken) {
      throw refusal(
          "the fleet already has a node named '%s'; choose another --name, or revoke that node first"
              .formatted(request.name()));
    }
    if (state.roster().revokedKeys().contains(Crypto.fingerprint(key))
        || state.roster().members().stream().anyMatch(other -> keyOf(other).equals(key))) {
      throw refusal(
          "this node's key is revoked or in use; delete the 'fleet' folder in its data directory");
    }
    if (state.roster().members().size() >= MAX_MEMBERS) {
      throw refusal("the fleet is at its limit of " + MAX_MEMBERS + " nodes");
    }
  }

  // Every member will dial or parse these, so one bad entry must not get in.
  private static void check(Roster.Contact contact) {
    if (!Stream.of(contact.link(), contact.cluster())
            .allMatch(address -> address == null || Hosts.parse(address).isPresent())
        || contact.hosts().size() > MAX_HOSTS
        || !contact.hosts().stream().allMatch(Hosts::isHost)) {
      throw refusal(
          "the node's addresses are malformed, or it has more than " + MAX_HOSTS + " host names");
    }
  }

  private Roster.Member member(
      String name,
      String site,
      PublicKey key,
      Roster.Contact contact,
      @Nullable MachineLease lease) {
    return new Roster.Member(
        name,
        site,
        secrets.authority().issue(name, key, contact.hosts(), nextExpiry()),
        contact,
        lease);
  }

  private List<Roster.Member> with(Roster.Member member) {
    return Stream.concat(
            state.roster().members().stream().filter(other -> !other.name().equals(member.name())),
            Stream.of(member))
        .sorted(Comparator.comparing(Roster.Member::site).thenComparing(Roster.Member::name))
        .toList();
  }

  private void commit(List<Roster.Member> members) {
    commit(members, state.roster().revokedKeys(), state.roster().tokens(), liveTickets());
  }

  // Near the clock, so that a registry restored from a backup soon outranks the rosters made since.
  private void commit(
      List<Roster.Member> members,
      List<String> revokedKeys,
      List<TokenGrant> tokens,
      List<StoredInvitation> tickets) {
    long version =
        Math.max(
            Math.max(state.roster().version(), versionInForce) + 1, clock.now().toEpochMilli());
    state =
        file.write(
            new State(
                new Roster(
                    version,
                    state.roster().coordinator(),
                    members,
                    revokedKeys,
                    tokens,
                    secrets.authority().certificate(),
                    cells),
                tickets));
  }

  private List<StoredInvitation> liveTickets() {
    followClock();
    return state.tickets().stream()
        .filter(ticket -> ticket.isLiveAt(clock.now()))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private Optional<Roster.Member> find(String node) {
    return state.roster().members().stream()
        .filter(member -> member.name().equals(node))
        .findFirst();
  }

  private static PublicKey keyOf(Roster.Member member) {
    return Crypto.certificate(member.certificate()).getPublicKey();
  }

  private static EdgewiseException refusal(String reason) {
    return new EdgewiseException(403, reason);
  }
}
