package dev.edgewise.node.transport.trust;

import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;

/** A certificate authority, in the form in which it is stored. */
public record Authority(StoredKey key, String certificate) {
  /*
   * An edge box may start with any time on its clock. So every certificate is valid from 1970, and
   * only those that are renewed have an end.
   */

  /** What RFC 5280 writes for a certificate with no expiry. */
  public static final Instant NO_EXPIRY = Instant.parse("9999-12-31T23:59:59Z");

  private interface Extensions {
    void addTo(X509v3CertificateBuilder draft, JcaX509ExtensionUtils identifiers)
        throws IOException, GeneralSecurityException;
  }

  /** Makes an authority with a certificate signed by itself. */
  public static Authority create(String name, StoredKey key) {
    KeyPair pair = key.toPair();
    return new Authority(
        key,
        build(
            common(name),
            pair.getPrivate(),
            name,
            pair.getPublic(),
            NO_EXPIRY,
            (draft, identifiers) -> {
              draft.addExtension(Extension.basicConstraints, true, new BasicConstraints(0));
              draft.addExtension(
                  Extension.keyUsage,
                  true,
                  new KeyUsage(KeyUsage.keyCertSign | KeyUsage.digitalSignature));
            }));
  }

  /**
   * Returns it with a certificate that no clock can put out of date, which those of the first
   * release were not. Name and key stay, so whoever trusts the old one need do nothing.
   */
  public Authority withoutExpiry() {
    X509Certificate own = Crypto.certificate(certificate);
    return own.getNotAfter().toInstant().equals(NO_EXPIRY) ? this : create(nameIn(own), key);
  }

  /** Returns a node's certificate, good for links, the bus, and HTTPS under the given hosts. */
  public String issue(String node, PublicKey subject, List<String> hosts, Instant expiry) {
    X509Certificate own = Crypto.certificate(certificate);
    GeneralName[] names =
        hosts.stream()
            .map(
                host ->
                    new GeneralName(
                        IPAddress.isValid(host) ? GeneralName.iPAddress : GeneralName.dNSName,
                        host))
            .toArray(GeneralName[]::new);
    return build(
        X500Name.getInstance(own.getSubjectX500Principal().getEncoded()),
        key.toPair().getPrivate(),
        node,
        subject,
        expiry,
        (draft, identifiers) -> {
          draft.addExtension(Extension.basicConstraints, true, new BasicConstraints(false));
          draft.addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature));
          draft.addExtension(
              Extension.extendedKeyUsage,
              false,
              new ExtendedKeyUsage(
                  new KeyPurposeId[] {
                    KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth
                  }));
          draft.addExtension(
              Extension.authorityKeyIdentifier,
              false,
              identifiers.createAuthorityKeyIdentifier(own.getPublicKey()));
          if (names.length > 0) {
            draft.addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names));
          }
        });
  }

  public String sign(String text) {
    return Crypto.sign(key.toPair().getPrivate(), text);
  }

  /** Returns the name that a certificate was made out to. */
  public static String nameIn(X509Certificate certificate) {
    return certificate.getSubjectX500Principal().getName().replaceFirst("^CN=", "");
  }

  private static X500Name common(String name) {
    return new X500NameBuilder().addRDN(BCStyle.CN, name).build();
  }

  private static String build(
      X500Name issuer,
      PrivateKey signer,
      String name,
      PublicKey subject,
      Instant expiry,
      Extensions extensions) {
    X509v3CertificateBuilder draft =
        new JcaX509v3CertificateBuilder(
            issuer,
            new BigInteger(Crypto.newSecret().substring(0, 30), 16),
            Date.from(Instant.EPOCH),
            Date.from(expiry),
            common(name),
            subject);
    try {
      JcaX509ExtensionUtils identifiers = new JcaX509ExtensionUtils();
      draft.addExtension(
          Extension.subjectKeyIdentifier, false, identifiers.createSubjectKeyIdentifier(subject));
      extensions.addTo(draft, identifiers);
      return Crypto.text(
          draft.build(new JcaContentSignerBuilder(Crypto.SIGNATURE).build(signer)).getEncoded());
    } catch (IOException | GeneralSecurityException | OperatorCreationException e) {
      throw new IllegalArgumentException(
          "cannot make a certificate for " + name + ": " + e.getMessage(), e);
    }
  }
}
