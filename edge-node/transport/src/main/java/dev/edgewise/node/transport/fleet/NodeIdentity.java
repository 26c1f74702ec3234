package dev.edgewise.node.transport.fleet;

import dev.edgewise.node.transport.trust.OwnCertificate;
import dev.edgewise.node.transport.trust.SiteKey;
import java.security.cert.X509Certificate;

/**
 * Whom a node trusts, and how it proves itself to them. For any thread. Outside a fleet, the two
 * methods that give certificates block to read a file.
 */
public sealed interface NodeIdentity permits StandaloneIdentity, FleetMember {
  String site();

  SiteKey siteKey();

  /** Returns what it shows to HTTPS and bridge clients. */
  OwnCertificate serverCertificate();

  /** Returns the authority that those clients must trust. */
  X509Certificate authority();

  boolean trusts(String node);
}
