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
   * Vert.x fixes the bus's certificates at start, and does not tell a consumer which connection a
   * message came by. So these never expire, and prove only the site. In a fleet, a tunnel inside
   * the bus proves which member sent an envelope.
   */

  private BusTls() {}

  static void apply(SiteKey site, String node, TCPSSLOptions options) {
    Authority authority =
        Authority.create("Edgewise site", StoredKey.derive(site.subkey("bus authority")));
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
