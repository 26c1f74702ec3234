package dev.edgewise.node.transport.trust;

import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.TCPSSLOptions;
import io.vertx.core.net.TrustOptions;
import java.util.List;
import java.util.Set;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** What one end of a connection between nodes shows, and what it demands of the other. */
public record MutualTls(OwnCertificate own, PeerCheck peers) {
  public static final String PROTOCOL = "TLSv1.3";

  /** Configures a Vert.x client or server, which offers the given protocol by ALPN. */
  public <T extends TCPSSLOptions> T applyTo(T options, String applicationProtocol) {
    options
        .setUseAlpn(true)
        .setSsl(true)
        .setEnabledSecureTransportProtocols(Set.of(PROTOCOL))
        .setKeyCertOptions(KeyCertOptions.wrap(own))
        .setTrustOptions(TrustOptions.wrap(peers));
    options.getSslOptions().setApplicationLayerProtocols(List.of(applicationProtocol));
    return options;
  }

  public SSLContext context() {
    return Crypto.run(
        () -> {
          SSLContext context = SSLContext.getInstance(PROTOCOL);
          context.init(new KeyManager[] {own}, new TrustManager[] {peers}, null);
          // No session is ever resumed, so the caches need hold none.
          context.getServerSessionContext().setSessionCacheSize(1);
          context.getClientSessionContext().setSessionCacheSize(1);
          return context;
        });
  }
}
