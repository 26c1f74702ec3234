package dev.edgewise.node.transport.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.model.node.MachineLease;
import dev.edgewise.node.transport.trust.Authority;
import dev.edgewise.node.transport.trust.Crypto;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The fleet's directory. The coordinator signs it, and every node keeps and passes on the newest it
 * has seen, so that membership and tokens are known while the coordinator is down.
 *
 * @param version rises with each change
 * @param revokedKeys fingerprints of the latest nodes that were revoked, so that they can be told
 * @param authority the latest certificate of the key that signs it; the first release gave none
 * @param cells whether tenants' cells govern gangs; the first release did not say
 */
public record Roster(
    long version,
    String coordinator,
    List<Member> members,
    List<String> revokedKeys,
    List<TokenGrant> tokens,
    @Nullable String authority,
    @Nullable Boolean cells) {

  /** Returns false only if the coordinator has said that no cells govern gangs. */
  public boolean mayHaveCells() {
    return cells == null || cells;
  }

  /** One node. Renewal replaces the certificate and keeps the key. */
  public record Member(
      String name,
      String site,
      String certificate,
      Contact contact,
      @Nullable MachineLease lease) {}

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

    Optional<Roster> open(X509Certificate authority) {
      return Crypto.isSignedBy(authority.getPublicKey(), roster, signature)
          ? Optional.of(Wire.read(roster.getBytes(UTF_8), Roster.class))
          : Optional.empty();
    }
  }
}
