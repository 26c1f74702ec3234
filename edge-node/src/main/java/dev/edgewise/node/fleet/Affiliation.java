package dev.edgewise.node.fleet;

import dev.edgewise.node.site.SiteKey;
import dev.edgewise.node.trust.OwnCertificate;
import dev.edgewise.node.trust.Seal;
import java.security.cert.X509Certificate;
import java.util.Optional;

/** Whom a node trusts, and how it proves itself to them. */
public sealed interface Affiliation permits Standalone, FleetMember {
  String site();

  SiteKey siteKey();

  /** Returns what it shows to HTTPS and bridge clients. */
  OwnCertificate serverCertificate();

  /** Returns the authority that those clients must trust. */
  X509Certificate authority();

  /** Returns the seal for envelopes to and from a node, if that node is trusted. */
  Optional<Seal> sealWith(String node);

  default boolean trusts(String node) {
    return sealWith(node).isPresent();
  }
}
