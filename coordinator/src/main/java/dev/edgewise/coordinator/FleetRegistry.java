package dev.edgewise.coordinator;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.node.core.port.WallClock;
import dev.edgewise.node.model.node.MachineLease;
import dev.edgewise.node.server.access.TokenStore;
import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.support.PrivateFile;
import dev.edgewise.node.transport.fleet.FleetFiles;
import dev.edgewise.node.transport.fleet.FleetKey;
import dev.edgewise.node.transport.fleet.Invitation;
import dev.edgewise.node.transport.fleet.Lineage;
import dev.edgewise.node.transport.fleet.Membership;
import dev.edgewise.node.transport.fleet.Roster;
import dev.edgewise.node.transport.fleet.TokenGrant;
import dev.edgewise.node.transport.link.LinkMessage;
import dev.edgewise.node.transport.trust.Crypto;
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
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The fleet as its coordinator stores it. Each change is durable before it is returned. Blocking.
 */
final class FleetRegistry {
  private static final int MAX_INVITATIONS = 1_000;

  /** The files and notes know invitations as {@code tickets}, so that name must stay. */
  private record State(Roster roster, List<StoredInvitation> tickets) {}

  /** The registry as a standby gets it. It holds no secret. */
  record Copy(Roster.Signed roster, List<StoredInvitation> tickets) {}

  private final String name;
  private final FleetKey key;
  private final PrivateFile<State> file;
  private final Duration certificateLifetime;
  private final boolean cells;
  private final ClockSteps clock;

  /** New at each start, since nothing tells a restart from a restore. */
  private final String signer = Crypto.newSecret().substring(0, 12);

  /**
   * The invitations from before this start or takeover. A step of the clock does not move them, as
   * it may be a correction.
   */
  private Set<String> inherited;

  private State state;
  private boolean steppedSinceRenewal;

  /** Opens the fleet, joins it as a standby, or creates it with this node as its first member. */
  FleetRegistry(
      FleetFiles files,
      NodeConfig config,
      Duration certificateLifetime,
      boolean cells,
      ClockSteps clock) {
    this.name = config.name();
    this.cells = cells;
    this.clock = clock;
    this.certificateLifetime = certificateLifetime;
    this.file = new PrivateFile<>(files.directory().resolve("registry.json"), State.class);
    Optional<State> stored = file.read();
    this.key = FleetKeys.obtain(files, config, stored.isPresent());
    Optional<Roster> inForce = files.membership().read().flatMap(own -> open(own.roster()));
    this.state =
        stored.orElseGet(
            () ->
                new State(
                    inForce.orElse(
                        new Roster(0, name, List.of(), List.of(), List.of(), null, cells, null)),
                    List.of()));
    this.inherited = digestsOf(state.tickets());
    if (state.roster().members().isEmpty()) {
      Roster.Contact contact = new Roster.Contact(null, null, config.certificateHosts());
      String certificate = issue(name, files.nodeKey().toPair().getPublic(), contact);
      commit(
          List.of(new Roster.Member(name, config.site(), certificate, contact, null, false)),
          List.of(),
          TokenStore.storedIn(files.directory()),
          List.of());
    }
    inForce.ifPresent(this::absorb);
    // With a standby, it must first find out whether it is still the coordinator.
    if (isOwn() && state.roster().standbys().findAny().isEmpty()) {
      renew();
    }
  }

  /** Returns whether this node is the coordinator, as far as the registry knows. */
  synchronized boolean isOwn() {
    return state.roster().coordinator().equals(name);
  }

  synchronized long version() {
    return state.roster().version();
  }

  synchronized Stream<String> names() {
    return state.roster().members().stream().map(Roster.Member::name);
  }

  synchronized Roster.Signed signed() {
    return Roster.Signed.by(key.authority(), state.roster());
  }

  synchronized Copy copy() {
    return new Copy(signed(), List.copyOf(state.tickets()));
  }

  synchronized Membership enrolled(String node) {
    return new Membership(
        key.authority().certificate(), key.secretOf(find(node).orElseThrow().site()), signed());
  }

  synchronized Admin.NewInvitation invite(
      @Nullable String site, Duration validFor, boolean standby) {
    return invite(site, validFor, null, standby);
  }

  /** A cloud machine is a site of its own, so its name is that of the site. */
  synchronized Admin.NewInvitation invite(String machine, Duration validFor, MachineLease lease) {
    return invite(machine, validFor, lease, false);
  }

  private Admin.NewInvitation invite(
      @Nullable String site, Duration validFor, @Nullable MachineLease lease, boolean standby) {
    List<StoredInvitation> invitations = liveInvitations();
    if (invitations.size() >= MAX_INVITATIONS) {
      throw new EdgewiseException(
          409, "the limit of " + MAX_INVITATIONS + " unexpired invitations is reached");
    }
    // A machine's image may hold an earlier release, which cannot read the standbys' addresses.
    List<Invitation.Endpoint> endpoints =
        Stream.concat(
                find(name).stream(),
                state.roster().standbys().limit(lease == null ? EnrolmentChecks.MAX_STANDBYS : 0))
            .flatMap(
                member ->
                    Stream.ofNullable(member.contact().link())
                        .map(address -> new Invitation.Endpoint(address, member.fingerprint())))
            .toList();
    Invitation invitation =
        new Invitation(endpoints, Crypto.newSecret(), lease == null ? null : site);
    Instant now = clock.now();
    Instant expiresAt = now.plus(validFor).truncatedTo(ChronoUnit.MILLIS);
    invitations.add(
        new StoredInvitation(
            Crypto.digest(invitation.secret()), site, now, expiresAt, null, lease, standby));
    state = file.write(new State(state.roster(), invitations));
    return new Admin.NewInvitation(invitation.toWord(), expiresAt);
  }

  synchronized LinkMessage.Enrolled enrol(LinkMessage.Enrol request) {
    List<StoredInvitation> invitations = liveInvitations();
    String digest = Crypto.digest(request.secret());
    StoredInvitation invitation =
        invitations.stream()
            .filter(each -> each.digest().equals(digest))
            .findFirst()
            .orElseThrow(
                () ->
                    EnrolmentChecks.refusal(
                        "the invitation has expired, or is not this fleet's; print another with 'edgewise invite'"));
    EnrolmentChecks.checkKind(request, invitation);
    PublicKey nodeKey = Crypto.publicKey(request.publicKey());
    String fingerprint = Crypto.fingerprint(nodeKey);
    if (invitation.usedByKey() == null) {
      String site = requireNonNullElse(invitation.site(), request.site());
      if (invitation.lease() != null && !request.name().equals(site)) {
        throw EnrolmentChecks.refusal("the invitation is for the cloud machine " + site);
      }
      EnrolmentChecks.check(request, nodeKey, site, state.roster());
      invitations.set(invitations.indexOf(invitation), invitation.usedBy(fingerprint));
      String certificate = issue(request.name(), nodeKey, request.contact());
      commit(
          with(
              new Roster.Member(
                  request.name(),
                  site,
                  certificate,
                  request.contact(),
                  invitation.lease(),
                  invitation.standby())),
          state.roster().revokedKeys(),
          state.roster().tokens(),
          invitations);
    } else if (!invitation.usedByKey().equals(fingerprint)
        || find(request.name()).filter(known -> known.key().equals(nodeKey)).isEmpty()) {
      throw EnrolmentChecks.refusal(
          "the invitation has been used; print another with 'edgewise invite'");
    }
    return new LinkMessage.Enrolled(enrolled(request.name()), invitation.standby() ? key : null);
  }

  /** Records a member's addresses, with a new certificate if its host names have changed. */
  synchronized void announce(String node, Roster.Contact contact) {
    EnrolmentChecks.check(contact);
    find(node)
        .filter(known -> !known.contact().equals(contact))
        .map(
            known ->
                known.contact().hosts().equals(contact.hosts())
                    ? known
                    : known.certified(issue(node, known.key(), contact)))
        .ifPresent(known -> commit(with(known.at(contact))));
  }

  synchronized void extend(String machine, MachineLease lease) {
    find(machine)
        .filter(known -> known.lease() != null)
        .ifPresent(known -> commit(with(known.leased(lease))));
  }

  synchronized void revoke(String node) {
    Roster roster = state.roster();
    if (node.equals(roster.coordinator())) {
      throw new EdgewiseException(409, "the coordinator cannot revoke itself");
    }
    Roster.Member member =
        find(node)
            .orElseThrow(() -> new EdgewiseException(404, "the fleet has no node '" + node + "'"));
    // Cloud machines come and go by the thousand, and must not push the other keys off the list.
    List<String> keys = new ArrayList<>(roster.revokedKeys());
    keys.add(member.lease() == null ? 0 : keys.size(), member.fingerprint());
    commit(
        roster.members().stream().filter(other -> !other.equals(member)).toList(),
        keys.stream().limit(Rosters.MAX_REVOKED_KEYS).toList(),
        roster.tokens(),
        liveInvitations());
  }

  synchronized void editTokens(UnaryOperator<List<TokenGrant>> edit) {
    Roster roster = state.roster();
    commit(roster.members(), roster.revokedKeys(), edit.apply(roster.tokens()), liveInvitations());
  }

  /** Reissues each certificate that has used a third of its life, which leaves two for outages. */
  synchronized void renew() {
    steppedSinceRenewal = false;
    List<Roster.Member> members =
        state.roster().members().stream()
            .map(
                each ->
                    isDue(Crypto.certificate(each.certificate()))
                        ? each.certified(issue(each.name(), each.key(), each.contact()))
                        : each)
            .toList();
    if (!members.equals(state.roster().members())
        || !key.authority().certificate().equals(state.roster().authority())
        || !Objects.equals(cells, state.roster().cells())) {
      commit(members);
    }
  }

  /** Renews at once after a step of the clock, which may have put certificates out of date. */
  synchronized void renewIfStepped() {
    followClock();
    if (steppedSinceRenewal) {
      renew();
    }
  }

  /**
   * Learns from a roster that did not come from this registry. If that outranks it and names
   * another coordinator, the registry is no longer this node's to change.
   */
  synchronized void absorb(Roster other) {
    Roster ours = state.roster();
    if (ours.hasSeen(other.stamp())) {
      return;
    }
    List<StoredInvitation> invitations = invitationsValidAfter(other);
    boolean outranks = other.version() > ours.version();
    if (outranks
        && (other.hasSeen(ours.stamp()) || !other.coordinator().equals(name) || !isOwn())) {
      state = file.write(new State(other, invitations));
    } else if (isOwn()) {
      commit(Rosters.merge(ours, other), invitations);
    }
  }

  /** Makes this standby the coordinator, from the roster that it has and its predecessor's copy. */
  synchronized void takeOver(Roster inForce, Optional<Copy> copy) {
    Roster draft = inForce;
    List<StoredInvitation> invitations = List.of();
    Optional<Roster> copied = copy.flatMap(found -> open(found.roster()));
    if (copied.isPresent()) {
      draft = Rosters.merge(inForce, copied.get());
      invitations =
          Rosters.missesEnrolments(copied.get(), inForce)
              ? List.of()
              : copy.orElseThrow().tickets();
    }
    followClock();
    inherited = digestsOf(invitations);
    commit(Rosters.takenOver(draft, name), invitations);
  }

  /**
   * If the other roster has members that this one never enrolled, they may have used any of the
   * inherited invitations. So none of those stays valid.
   */
  private List<StoredInvitation> invitationsValidAfter(Roster other) {
    List<StoredInvitation> invitations = liveInvitations();
    if (Rosters.missesEnrolments(state.roster(), other)) {
      invitations.removeIf(invitation -> inherited.contains(invitation.digest()));
    }
    return invitations;
  }

  private Optional<Roster> open(Roster.Signed roster) {
    return roster.open(Crypto.certificate(key.authority().certificate()));
  }

  private boolean isDue(X509Certificate certificate) {
    Instant threshold = clock.now().plus(certificateLifetime.multipliedBy(2).dividedBy(3));
    // Those of the first release are valid only from their issue, so a node whose clock is behind
    // refuses them. They are replaced at once.
    return certificate.getNotAfter().toInstant().isBefore(threshold)
        || certificate.getNotBefore().toInstant().isAfter(Instant.EPOCH);
  }

  // With the clock unset, new certificates would be expired, so they last as long as this node's.
  private Instant nextExpiry() {
    Instant usual = clock.now().plus(certificateLifetime);
    return find(name)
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
                              invitation ->
                                  inherited.contains(invitation.digest())
                                      ? invitation
                                      : invitation.after(step))
                          .toList());
              file.write(state);
            });
  }

  private String issue(String node, PublicKey subject, Roster.Contact contact) {
    return key.authority().issue(node, subject, contact.hosts(), nextExpiry());
  }

  private List<Roster.Member> with(Roster.Member member) {
    return Stream.concat(
            state.roster().members().stream().filter(other -> !other.name().equals(member.name())),
            Stream.of(member))
        .toList();
  }

  private void commit(List<Roster.Member> members) {
    commit(members, state.roster().revokedKeys(), state.roster().tokens(), liveInvitations());
  }

  private void commit(
      List<Roster.Member> members,
      List<String> revokedKeys,
      List<TokenGrant> tokens,
      List<StoredInvitation> invitations) {
    Roster last = state.roster();
    commit(
        new Roster(
            last.version(),
            last.coordinator(),
            members,
            revokedKeys,
            tokens,
            null,
            cells,
            Lineage.of(last)),
        invitations);
  }

  private void commit(Roster draft, List<StoredInvitation> invitations) {
    if (!draft.coordinator().equals(name)) {
      throw new EdgewiseException(503, draft.coordinator() + " has taken over as the coordinator");
    }
    long version = Rosters.versionAfter(draft.version(), clock.now());
    Stream<String> entries =
        Stream.concat(
            draft.members().stream().map(Lineage::keyOf),
            draft.tokens().stream().map(Lineage::keyOf));
    Roster next =
        new Roster(
            version,
            name,
            draft.members().stream()
                .sorted(
                    Comparator.comparing(Roster.Member::site).thenComparing(Roster.Member::name))
                .toList(),
            draft.revokedKeys(),
            draft.tokens(),
            key.authority().certificate(),
            cells,
            Lineage.of(draft).next(new Lineage.Stamp(signer, version), entries));
    state = file.write(new State(next, invitations));
  }

  private List<StoredInvitation> liveInvitations() {
    followClock();
    return state.tickets().stream()
        .filter(invitation -> invitation.isLiveAt(clock.now()))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private Optional<Roster.Member> find(String node) {
    return state.roster().members().stream()
        .filter(member -> member.name().equals(node))
        .findFirst();
  }

  private static Set<String> digestsOf(List<StoredInvitation> invitations) {
    return invitations.stream().map(StoredInvitation::digest).collect(Collectors.toSet());
  }

  /**
   * Returns a value that differs after every change. It is cheap to compare, as unchanged parts are
   * the same objects.
   */
  synchronized Record revision() {
    return state;
  }
}
