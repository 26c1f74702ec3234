package dev.edgewise.node.transport.trust;

import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.TCPSSLOptions;
import io.vertx.core.net.TrustOptions;
import java.util.Set;

/** What one end of a connection between nodes shows, and what it demands of the other. */
public record MutualTls(OwnCertificate own, PeerCheck peers) {
  public static final String PROTOCOL = "TLSv1.3";

  public <T extends TCPSSLOptions> T applyTo(T options) {
    options
        .setSsl(true)
        .setEnabledSecureTransportProtocols(Set.of(PROTOCOL))
        .setKeyCertOptions(KeyCertOptions.wrap(own))
        .setTrustOptions(TrustOptions.wrap(peers));
    return options;
  }
}
