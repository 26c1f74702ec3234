package dev.edgewise.node.transport.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.crypto.tink.AccessesPartialKey;
import com.google.crypto.tink.Aead;
import com.google.crypto.tink.InsecureSecretKeyAccess;
import com.google.crypto.tink.Key;
import com.google.crypto.tink.KeysetHandle;
import com.google.crypto.tink.aead.AeadConfig2026;
import com.google.crypto.tink.aead.XAesGcmKey;
import com.google.crypto.tink.aead.XAesGcmParameters;
import com.google.crypto.tink.prf.HmacPrfKey;
import com.google.crypto.tink.prf.HmacPrfParameters;
import com.google.crypto.tink.prf.PrfConfig2026;
import com.google.crypto.tink.prf.PrfSet;
import com.google.crypto.tink.util.SecretBytes;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** A site's secret. It encrypts what passes through Hazelcast, whose port anyone may join. */
@AccessesPartialKey // Every node of the site must derive the same keys, so none can be generated.
public final class SiteKey {
  private static final int STRETCH_ROUNDS = 10_000;
  private static final int KEY_BYTES = 32;
  private static final int SALT_BYTES = 12;

  private final PrfSet subkeys;
  private final Aead board;

  private SiteKey(String secret, String site) throws GeneralSecurityException {
    PBEKeySpec stretch =
        new PBEKeySpec(
            secret.toCharArray(), ("edgewise site " + site).getBytes(UTF_8), STRETCH_ROUNDS, 256);
    byte[] stretched =
        SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256").generateSecret(stretch).getEncoded();
    HmacPrfParameters hmac =
        HmacPrfParameters.builder()
            .setKeySizeBytes(KEY_BYTES)
            .setHashType(HmacPrfParameters.HashType.SHA256)
            .build();
    subkeys =
        keyset(HmacPrfKey.builder().setParameters(hmac).setKeyBytes(secret(stretched)).build())
            .getPrimitive(PrfConfig2026.get(), PrfSet.class);
    // The key never changes, and a busy site would pass plain AES-GCM's limit of 2^32 messages.
    board = cipher(subkey("board"));
  }

  /** Stretches the secret, since an entry on the board lets anyone there test guesses at it. */
  public static SiteKey derive(String secret, String site) {
    return Crypto.run(() -> new SiteKey(secret, site));
  }

  /** Returns 32 bytes for one purpose, which say nothing of those for any other. */
  public byte[] subkey(String purpose) {
    return Crypto.run(() -> subkeys.computePrimary(purpose.getBytes(UTF_8), KEY_BYTES));
  }

  /** Returns a public name for the key, which keeps other sites from joining by accident. */
  public String fingerprint() {
    return HexFormat.of().formatHex(subkey("cluster name"), 0, 8);
  }

  /** The result decrypts only with the same associated data. */
  public byte[] encrypt(byte[] plain, String associatedData) {
    return Crypto.run(() -> board.encrypt(plain, associatedData.getBytes(UTF_8)));
  }

  public Optional<byte[]> decrypt(byte[] encrypted, String associatedData) {
    try {
      return Optional.of(board.decrypt(encrypted, associatedData.getBytes(UTF_8)));
    } catch (GeneralSecurityException notOurs) {
      return Optional.empty();
    }
  }

  /** Returns XAES-256-GCM under these 32 bytes. */
  static Aead cipher(byte[] key) throws GeneralSecurityException {
    XAesGcmParameters parameters =
        XAesGcmParameters.create(XAesGcmParameters.Variant.NO_PREFIX, SALT_BYTES);
    return keyset(XAesGcmKey.create(parameters, secret(key), null))
        .getPrimitive(AeadConfig2026.get(), Aead.class);
  }

  private static SecretBytes secret(byte[] bytes) {
    return SecretBytes.copyFrom(bytes, InsecureSecretKeyAccess.get());
  }

  private static KeysetHandle keyset(Key key) throws GeneralSecurityException {
    return KeysetHandle.newBuilder()
        .addEntry(KeysetHandle.importKey(key).withRandomId().makePrimary())
        .build();
  }
}
