package dev.edgewise.node.transport.fleet;

import static java.util.Objects.requireNonNull;

import dev.edgewise.node.model.node.MachineLease;
import dev.edgewise.node.support.PrivateFile;
import dev.edgewise.node.support.StartupException;
import dev.edgewise.node.transport.trust.Authority;
import dev.edgewise.node.transport.trust.Crypto;
import dev.edgewise.node.transport.trust.MutualTls;
import dev.edgewise.node.transport.trust.OwnCertificate;
import dev.edgewise.node.transport.trust.PeerCheck;
import dev.edgewise.node.transport.trust.SiteKey;
import io.vertx.core.Context;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node in a fleet. It trusts exactly the nodes on its newest roster. Any thread may read it. */
public final class FleetMember implements NodeIdentity {
  private static final Logger LOG = LoggerFactory.getLogger(FleetMember.class);

  /** Replaced as a whole, so that a reader never sees parts of two rosters. */
  private record View(
      Roster.Signed signed,
      Roster roster,
      Map<String, Roster.Member> members,
      Map<String, X509Certificate> certificates) {
    static View of(Roster.Signed signed, Roster roster) {
      return new View(
          signed,
          roster,
          roster.members().stream()
              .collect(Collectors.toMap(Roster.Member::name, member -> member)),
          new ConcurrentHashMap<>());
    }

    Optional<X509Certificate> certificateOf(String node) {
      return Optional.ofNullable(members.get(node))
          .map(
              member ->
                  certificates.computeIfAbsent(
                      node, same -> Crypto.certificate(member.certificate())));
    }
  }

  private final String name;
  private final String site;
  private final KeyPair key;
  private final Membership enrolled;
  private final X509Certificate authority;
  private final SiteKey siteKey;
  private final PrivateFile<Membership> file;
  private final List<Runnable> listeners = new ArrayList<>();
  private volatile View view;
  private volatile X509Certificate certificate;

  public FleetMember(String name, FleetFiles files, Membership enrolled) {
    this.name = name;
    this.key = files.nodeKey().toPair();
    this.enrolled = enrolled;
    this.authority = Crypto.certificate(enrolled.authority());
    this.file = files.membership();
    this.view =
        View.of(
            enrolled.roster(), enrolled.roster().open(authority).orElseThrow(() -> damaged(files)));
    this.certificate = ownCertificateIn(view, name).orElseThrow(() -> notEnrolled(files));
    this.site = requireNonNull(view.members().get(name)).site();
    this.siteKey = SiteKey.derive(enrolled.siteSecret(), site);
  }

  public String name() {
    return name;
  }

  /** Returns a name for its key, which it keeps for as long as it is a member. */
  public String fingerprint() {
    return Crypto.fingerprint(key.getPublic());
  }

  public Roster roster() {
    return view.roster();
  }

  public Roster.Signed signedRoster() {
    return view.signed();
  }

  public Optional<Roster.Member> member(String node) {
    return Optional.ofNullable(view.members().get(node));
  }

  /** Returns this node's lease, if it is a cloud machine. */
  public Optional<MachineLease> lease() {
    return member(name).map(Roster.Member::lease);
  }

  public Optional<X509Certificate> certificateOf(String node) {
    return view.certificateOf(node);
  }

  /** Runs the listener on the node's loop after each new roster. */
  public void onChange(Runnable listener) {
    listeners.add(listener);
  }

  /** Returns a roster if it is genuine. */
  public Optional<Roster> open(Roster.Signed signed) {
    return signed.open(authority);
  }

  /**
   * Adopts and stores a roster, if it is genuine and builds on the current one. Call it on the
   * node's loop.
   */
  public void offer(Roster.Signed signed, Context context) {
    Optional<View> newer =
        open(signed).filter(this::isSuccessor).map(roster -> View.of(signed, roster));
    // A roster without this node is never stored: the node could not start from it.
    Optional<X509Certificate> own = newer.flatMap(next -> ownCertificateIn(next, name));
    if (own.isPresent()) {
      view = newer.orElseThrow();
      certificate = own.get();
      context
          .executeBlocking(
              () -> file.write(new Membership(enrolled.authority(), enrolled.siteSecret(), signed)))
          .onFailure(
              failure ->
                  LOG.warn("The new roster will not survive a restart: {}", failure.getMessage()));
      listeners.forEach(Runnable::run);
    }
  }

  private boolean isSuccessor(Roster next) {
    Roster known = roster();
    if (next.version() <= known.version()) {
      return false;
    }
    if (next.lineage() != null) {
      return next.hasSeen(known.stamp());
    }
    // A coordinator of an earlier release cannot merge rosters. So its roster is refused only if it
    // would bring back a revoked node.
    Set<String> revoked = Set.copyOf(known.revokedKeys());
    return next.members().stream()
        .filter(member -> !member.equals(view.members().get(member.name())))
        .noneMatch(member -> revoked.contains(member.fingerprint()));
  }

  /** Returns the roster's certificate for the key that was shown, which may be a renewal of it. */
  public Optional<X509Certificate> listingOf(X509Certificate shown) {
    return certificateOf(Authority.nameIn(shown))
        .filter(listed -> listed.getPublicKey().equals(shown.getPublicKey()));
  }

  /**
   * Returns whether the roster lists the key that was shown. Expiry only limits how long an old
   * roster is believed, so it is ignored for the coordinator, and while the roster is current.
   */
  public boolean admits(X509Certificate shown, boolean rosterIsCurrent) {
    return listingOf(shown)
        .filter(
            listed ->
                rosterIsCurrent
                    || Authority.nameIn(listed).equals(roster().coordinator())
                    || listed.getNotAfter().toInstant().isAfter(Instant.now()))
        .isPresent();
  }

  public boolean isRevoked(X509Certificate shown) {
    return roster().revokedKeys().contains(Crypto.fingerprint(shown.getPublicKey()));
  }

  /**
   * Accepts any certificate of the fleet. The caller checks it against the roster afterwards, since
   * a link may be what brings the roster that lists its other end.
   */
  public MutualTls mutualTls() {
    return new MutualTls(
        serverCertificate(),
        new PeerCheck(this::isFromAuthority, "the other end is not of this fleet"));
  }

  @Override
  public String site() {
    return site;
  }

  @Override
  public SiteKey siteKey() {
    return siteKey;
  }

  @Override
  public OwnCertificate serverCertificate() {
    return new OwnCertificate(key.getPrivate(), () -> certificate);
  }

  @Override
  public X509Certificate authority() {
    return Optional.ofNullable(roster().authority()).map(Crypto::certificate).orElse(authority);
  }

  @Override
  public boolean trusts(String node) {
    return member(node).isPresent();
  }

  private boolean isFromAuthority(X509Certificate shown) {
    return Crypto.isSignedBy(authority.getPublicKey(), shown);
  }

  private Optional<X509Certificate> ownCertificateIn(View listing, String node) {
    return listing.certificateOf(node).filter(own -> own.getPublicKey().equals(key.getPublic()));
  }

  /** Files that are sound under another name must not be called damaged. */
  private StartupException notEnrolled(FleetFiles files) {
    return view.members().keySet().stream()
        .filter(node -> ownCertificateIn(view, node).isPresent())
        .findAny()
        .map(
            owner ->
                new StartupException(
                    "%s belongs to the node '%s', not '%s'; use that name, or another data directory"
                        .formatted(files.directory(), owner, name)))
        .orElseGet(() -> damaged(files));
  }

  private static StartupException damaged(FleetFiles files) {
    return new StartupException(
        "the files in "
            + files.directory()
            + " do not belong together; restore them from a backup, or delete them and join with a new invitation");
  }
}
