package dev.edgewise.node.transport.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.node.model.codec.Codec;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** The secret of a site. It seals what passes through Hazelcast, whose port anyone may join. */
public record SiteKey(Seal seal) {
  private static final int STRETCH_ROUNDS = 10_000;

  /** Stretches the secret, since an entry on the board lets anyone there test guesses at it. */
  public static SiteKey derive(String secret, String site) {
    try {
      PBEKeySpec stretch =
          new PBEKeySpec(
              secret.toCharArray(), ("edgewise site " + site).getBytes(UTF_8), STRETCH_ROUNDS, 256);
      return new SiteKey(
          new Seal(
              SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                  .generateSecret(stretch)
                  .getEncoded()));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Returns a public name for the key, which keeps strangers from joining a cluster by accident.
   */
  public String fingerprint() {
    return HexFormat.of().formatHex(seal.derive("cluster name"), 0, 8);
  }

  public byte[] seal(Object value) {
    return seal.close(value);
  }

  public <T> Optional<T> open(byte[] sealed, Class<T> type) {
    return seal.open(sealed).flatMap(bytes -> Codec.tryDecode(bytes, type));
  }
}
