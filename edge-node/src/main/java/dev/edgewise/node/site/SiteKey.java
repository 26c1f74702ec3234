package dev.edgewise.node.site;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.internal.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** The secret of a site. It signs what passes through Hazelcast, whose port anyone may join. */
public final class SiteKey {
  private static final String ALGORITHM = "HmacSHA256";
  private static final int SIGNATURE_BYTES = 32;
  private static final int STRETCH_ROUNDS = 10_000;

  private final SecretKeySpec key;
  private final ThreadLocal<Mac> macs = ThreadLocal.withInitial(this::newMac);

  private SiteKey(byte[] key) {
    this.key = new SecretKeySpec(key, ALGORITHM);
  }

  /** Stretches the secret, since a signature on the board lets anyone there test guesses at it. */
  public static SiteKey derive(String secret, String site) {
    try {
      PBEKeySpec stretch =
          new PBEKeySpec(
              secret.toCharArray(),
              ("edgewise site " + site).getBytes(UTF_8),
              STRETCH_ROUNDS,
              8 * SIGNATURE_BYTES);
      return new SiteKey(
          SecretKeyFactory.getInstance("PBKDF2With" + ALGORITHM)
              .generateSecret(stretch)
              .getEncoded());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Returns a public name for the key, which keeps strangers from joining a cluster by accident.
   */
  String fingerprint() {
    return HexFormat.of().formatHex(macs.get().doFinal(new byte[0]), 0, 8);
  }

  /** Returns the value as JSON, followed by its signature. */
  byte[] seal(Object value) {
    byte[] json = Wire.bytes(value);
    return ByteBuffer.allocate(json.length + SIGNATURE_BYTES)
        .put(json)
        .put(macs.get().doFinal(json))
        .array();
  }

  /** Returns the value, unless the bytes were not sealed with this key or are of another type. */
  <T> Optional<T> open(byte[] sealed, Class<T> type) {
    int length = sealed.length - SIGNATURE_BYTES;
    if (length <= 0) {
      return Optional.empty();
    }
    Mac mac = macs.get();
    mac.update(sealed, 0, length);
    if (!MessageDigest.isEqual(mac.doFinal(), Arrays.copyOfRange(sealed, length, sealed.length))) {
      return Optional.empty();
    }
    try {
      return Optional.of(Wire.mapper().readValue(sealed, 0, length, type));
    } catch (IOException ofAnotherType) {
      return Optional.empty();
    }
  }

  private Mac newMac() {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
