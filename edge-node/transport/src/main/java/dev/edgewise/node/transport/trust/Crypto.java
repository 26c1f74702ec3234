package dev.edgewise.node.transport.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.interfaces.ECPublicKey;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.ECParameterSpec;
import java.security.spec.ECPoint;
import java.security.spec.ECPrivateKeySpec;
import java.security.spec.ECPublicKeySpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import java.util.HexFormat;
import org.bouncycastle.crypto.ec.CustomNamedCurves;

/** The JDK's cryptography with one choice of algorithms: P-256 and SHA-256. */
public final class Crypto {
  static final String SIGNATURE = "SHA256withECDSA";

  private static final String CURVE = "secp256r1";
  private static final SecureRandom RANDOM = new SecureRandom();

  interface Step<T> {
    T run() throws GeneralSecurityException;
  }

  private Crypto() {}

  /** Returns 256 random bits as text. */
  public static String newSecret() {
    byte[] bytes = new byte[32];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  public static String digest(byte[] bytes) {
    return HexFormat.of().formatHex(run(() -> MessageDigest.getInstance("SHA-256").digest(bytes)));
  }

  public static String digest(String text) {
    return digest(text.getBytes(UTF_8));
  }

  public static String fingerprint(PublicKey key) {
    return digest(key.getEncoded());
  }

  public static KeyPair newKeyPair() {
    return run(
        () -> {
          KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
          generator.initialize(new ECGenParameterSpec(CURVE));
          return generator.generateKeyPair();
        });
  }

  public static String text(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  public static String text(X509Certificate certificate) {
    return text(run(certificate::getEncoded));
  }

  public static String pem(String label, String text) {
    return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
        .formatted(
            label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(bytes(text)), label);
  }

  /** Returns the one key pair that 32 secret bytes stand for. */
  static KeyPair keyPairFrom(byte[] secret) {
    ECParameterSpec curve = ((ECPublicKey) newKeyPair().getPublic()).getParams();
    BigInteger scalar =
        new BigInteger(1, secret)
            .mod(curve.getOrder().subtract(BigInteger.ONE))
            .add(BigInteger.ONE);
    var point = CustomNamedCurves.getByName(CURVE).getG().multiply(scalar).normalize();
    ECPoint coordinates =
        new ECPoint(point.getAffineXCoord().toBigInteger(), point.getAffineYCoord().toBigInteger());
    return run(
        () -> {
          KeyFactory keys = KeyFactory.getInstance("EC");
          return new KeyPair(
              keys.generatePublic(new ECPublicKeySpec(coordinates, curve)),
              keys.generatePrivate(new ECPrivateKeySpec(scalar, curve)));
        });
  }

  public static PublicKey publicKey(String text) {
    return run(
        () -> KeyFactory.getInstance("EC").generatePublic(new X509EncodedKeySpec(bytes(text))));
  }

  static PrivateKey privateKey(String text) {
    return run(
        () -> KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(bytes(text))));
  }

  public static X509Certificate certificate(String text) {
    return (X509Certificate)
        run(
            () ->
                CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(bytes(text))));
  }

  static String sign(PrivateKey key, String text) {
    return text(
        run(
            () -> {
              Signature signer = Signature.getInstance(SIGNATURE);
              signer.initSign(key);
              signer.update(text.getBytes(UTF_8));
              return signer.sign();
            }));
  }

  public static boolean isSignedBy(PublicKey key, String text, String signature) {
    try {
      Signature verifier = Signature.getInstance(SIGNATURE);
      verifier.initVerify(key);
      verifier.update(text.getBytes(UTF_8));
      return verifier.verify(bytes(signature));
    } catch (GeneralSecurityException | IllegalArgumentException malformed) {
      return false;
    }
  }

  public static boolean isSignedBy(PublicKey key, X509Certificate certificate) {
    try {
      certificate.verify(key);
      return true;
    } catch (GeneralSecurityException forged) {
      return false;
    }
  }

  public static byte[] bytes(String text) {
    return Base64.getDecoder().decode(text);
  }

  static <T> T run(Step<T> step) {
    try {
      return step.run();
    } catch (GeneralSecurityException e) {
      throw new IllegalArgumentException("not a usable key or certificate: " + e.getMessage(), e);
    }
  }
}
