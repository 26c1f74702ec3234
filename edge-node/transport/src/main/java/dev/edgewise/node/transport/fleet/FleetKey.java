package dev.edgewise.node.transport.fleet;

import dev.edgewise.node.transport.trust.Authority;
import dev.edgewise.node.transport.trust.Crypto;
import dev.edgewise.node.transport.trust.StoredKey;

/**
 * What only a coordinator and its standbys have. It never changes.
 *
 * @param seed from which each site's secret is derived
 */
public record FleetKey(Authority authority, String seed) {
  public static FleetKey generate() {
    return new FleetKey(
        Authority.create(
            "Edgewise fleet " + Crypto.newSecret().substring(0, 8), StoredKey.generate()),
        Crypto.newSecret());
  }

  public String secretOf(String site) {
    return Crypto.digest(seed + " " + site);
  }

  @Override
  public String toString() {
    return "a fleet's key";
  }
}
