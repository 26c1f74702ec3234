package dev.edgewise.node.transport.trust;

import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.function.Predicate;
import javax.net.ssl.X509TrustManager;

/** Lets a handshake go on only if the other end's certificate passes a test. */
public final class PeerCheck implements X509TrustManager {
  private final Predicate<X509Certificate> test;
  private final String refusal;

  public PeerCheck(Predicate<X509Certificate> test, String refusal) {
    this.test = test;
    this.refusal = refusal;
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    checkServerTrusted(chain, authType);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    if (chain.length != 1 || !test.test(chain[0])) {
      throw new CertificateException(refusal);
    }
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return new X509Certificate[0];
  }
}
