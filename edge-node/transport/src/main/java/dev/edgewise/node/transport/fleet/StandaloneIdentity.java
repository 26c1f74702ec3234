package dev.edgewise.node.transport.fleet;

import dev.edgewise.node.support.PrivateFile;
import dev.edgewise.node.transport.trust.Authority;
import dev.edgewise.node.transport.trust.Crypto;
import dev.edgewise.node.transport.trust.OwnCertificate;
import dev.edgewise.node.transport.trust.SiteKey;
import dev.edgewise.node.transport.trust.StoredKey;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;

/** A node in no fleet. It trusts the nodes that have its site's name and its admin token. */
public final class StandaloneIdentity implements NodeIdentity {
  private final String name;
  private final String site;
  private final List<String> hosts;
  private final SiteKey siteKey;
  private final PrivateFile<Authority> authorityFile;

  public StandaloneIdentity(
      String name, String site, List<String> hosts, String adminToken, Path keyDirectory) {
    this.name = name;
    this.site = site;
    this.hosts = hosts;
    this.siteKey = SiteKey.derive(adminToken, site);
    this.authorityFile = authorityFile(keyDirectory);
  }

  /** Returns the authority of a node that has served HTTPS, without changing it. */
  public static Optional<X509Certificate> storedAuthority(Path keyDirectory) {
    return authorityFile(keyDirectory).read().map(own -> Crypto.certificate(own.certificate()));
  }

  private static PrivateFile<Authority> authorityFile(Path keyDirectory) {
    return new PrivateFile<>(keyDirectory.resolve("https-authority.json"), Authority.class);
  }

  @Override
  public String site() {
    return site;
  }

  @Override
  public SiteKey siteKey() {
    return siteKey;
  }

  @Override
  public OwnCertificate serverCertificate() {
    KeyPair pair = Crypto.newKeyPair();
    X509Certificate issued =
        Crypto.certificate(
            ownAuthority().issue(name, pair.getPublic(), hosts, Authority.NO_EXPIRY));
    return new OwnCertificate(pair.getPrivate(), () -> issued);
  }

  @Override
  public X509Certificate authority() {
    return Crypto.certificate(ownAuthority().certificate());
  }

  @Override
  public boolean trusts(String node) {
    return true;
  }

  private Authority ownAuthority() {
    Authority stored =
        authorityFile.readOrCreate(
            () ->
                Authority.create(
                    "Edgewise node " + Crypto.newSecret().substring(0, 8), StoredKey.generate()));
    Authority lasting = stored.withoutExpiry();
    return lasting.equals(stored) ? stored : authorityFile.write(lasting);
  }
}
