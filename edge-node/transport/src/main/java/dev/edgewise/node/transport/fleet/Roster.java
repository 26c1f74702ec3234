package dev.edgewise.node.transport.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.model.node.MachineLease;
import dev.edgewise.node.transport.trust.Authority;
import dev.edgewise.node.transport.trust.Crypto;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The fleet's directory. The coordinator signs it, and every node keeps and passes on the newest it
 * has seen, so that membership and tokens are known while the coordinator is down.
 *
 * @param version rises with each change, and by a leap with each takeover
 * @param revokedKeys fingerprints of the latest nodes that were revoked, so that they can be told
 * @param authority the latest certificate of the key that signs it; the first release gave none
 * @param cells whether tenants' cells govern gangs; the first release did not say
 * @param lineage absent from coordinators before protocol 5
 */
public record Roster(
    long version,
    String coordinator,
    List<Member> members,
    List<String> revokedKeys,
    List<TokenGrant> tokens,
    @Nullable String authority,
    @Nullable Boolean cells,
    @Nullable Lineage lineage) {
  public Lineage.Stamp stamp() {
    return new Lineage.Stamp(lineage == null ? Lineage.UNNAMED : lineage.signer(), version);
  }

  /** Returns whether this is that roster, or builds on it. */
  public boolean hasSeen(Lineage.Stamp other) {
    return lineage == null
        ? other.signer().equals(Lineage.UNNAMED) && other.version() <= version
        : lineage.hasSeen(other);
  }

  /** Returns the members that can take over from the coordinator. */
  public Stream<Member> standbys() {
    return members.stream()
        .filter(member -> member.standby() && !member.name().equals(coordinator));
  }

  /** Returns whether the member is the coordinator, or could become it. */
  public boolean holdsKey(Member member) {
    return member.standby() || member.name().equals(coordinator);
  }

  /** Returns false only if the coordinator has said that no cells govern gangs. */
  public boolean mayHaveCells() {
    return cells == null || cells;
  }

  /**
   * One node. Renewal replaces the certificate and keeps the key.
   *
   * @param standby whether it is a standby whenever it is not the coordinator
   */
  public record Member(
      String name,
      String site,
      String certificate,
      Contact contact,
      @Nullable MachineLease lease,
      boolean standby) {
    public PublicKey key() {
      return Crypto.certificate(certificate).getPublicKey();
    }

    public String fingerprint() {
      return Crypto.fingerprint(key());
    }

    public Member certified(String renewed) {
      return new Member(name, site, renewed, contact, lease, standby);
    }

    public Member at(Contact moved) {
      return new Member(name, site, certificate, moved, lease, standby);
    }

    public Member leased(MachineLease latest) {
      return new Member(name, site, certificate, contact, latest, standby);
    }

    public Member asStandby() {
      return new Member(name, site, certificate, contact, lease, true);
    }
  }

  /**
   * Where a node is.
   *
   * @param link the {@code host:port} that other sites dial; null if it only dials out
   * @param cluster the {@code host:port} of its Hazelcast member, once it has one
   * @param hosts the names under which clients reach it
   */
  public record Contact(@Nullable String link, @Nullable String cluster, List<String> hosts) {}

  /** A roster as JSON, with the authority's signature of that text. */
  public record Signed(String roster, String signature) {
    public static Signed by(Authority authority, Roster roster) {
      String json = Wire.tree(roster).toString();
      return new Signed(json, authority.sign(json));
    }

    /** Is empty unless that authority signed it. */
    public Optional<Roster> open(X509Certificate authority) {
      return Crypto.isSignedBy(authority.getPublicKey(), roster, signature)
          ? Optional.of(Wire.read(roster.getBytes(UTF_8), Roster.class))
          : Optional.empty();
    }
  }
}
