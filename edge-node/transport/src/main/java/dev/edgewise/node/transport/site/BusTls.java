package dev.edgewise.node.transport.site;

import dev.edgewise.node.transport.trust.Authority;
import dev.edgewise.node.transport.trust.Crypto;
import dev.edgewise.node.transport.trust.MutualTls;
import dev.edgewise.node.transport.trust.SiteKey;
import dev.edgewise.node.transport.trust.StoredKey;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.TCPSSLOptions;
import java.util.List;
import java.util.Set;

/** Mutual TLS for the clustered event bus, under an authority that follows from the site key. */
final class BusTls {
  /*
   * Vert.x fixes the bus's certificates at start and takes no trust manager, so the fleet's renewing
   * ones cannot serve. These never expire. They
   * prove the site; which node sent an envelope, and whether it is revoked, its seal decides.
   */

  private BusTls() {}

  static void apply(SiteKey site, String node, TCPSSLOptions options) {
    Authority authority =
        Authority.create("Edgewise site", StoredKey.derive(site.seal().derive("bus authority")));
    StoredKey own = StoredKey.generate();
    String certificate =
        authority.issue(node, own.toPair().getPublic(), List.of(), Authority.NO_EXPIRY);
    options
        .setSsl(true)
        .setEnabledSecureTransportProtocols(Set.of(MutualTls.PROTOCOL))
        .setKeyCertOptions(
            new PemKeyCertOptions()
                .setKeyValue(pem("PRIVATE KEY", own.privateKey()))
                .setCertValue(pem("CERTIFICATE", certificate)))
        .setTrustOptions(
            new PemTrustOptions().addCertValue(pem("CERTIFICATE", authority.certificate())));
  }

  private static Buffer pem(String label, String content) {
    return Buffer.buffer(Crypto.pem(label, content));
  }
}
