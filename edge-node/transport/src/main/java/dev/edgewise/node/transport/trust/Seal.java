package dev.edgewise.node.transport.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.node.model.codec.Codec;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** A shared secret with which values are encrypted and authenticated. For any thread. */
public final class Seal {
  private static final String DERIVATION = "HmacSHA256";
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;

  private final SecretKeySpec secret;
  private final SecretKeySpec key;
  private final Cipher cipher; // Guarded by this.

  public Seal(byte[] secret) {
    this.secret = new SecretKeySpec(secret, DERIVATION);
    this.key = new SecretKeySpec(derive("cipher"), "AES");
    this.cipher = Crypto.run(() -> Cipher.getInstance("AES/GCM/NoPadding"));
  }

  /** Returns 32 bytes for one purpose, which say nothing of those for any other. */
  public byte[] derive(String purpose) {
    return Crypto.run(
        () -> {
          Mac mac = Mac.getInstance(DERIVATION);
          mac.init(secret);
          return mac.doFinal(purpose.getBytes(UTF_8));
        });
  }

  /** Returns a random nonce, followed by the value's encrypted JSON. */
  public synchronized byte[] close(Object value) {
    byte[] json = Codec.encode(value);
    byte[] box =
        Arrays.copyOf(
            Crypto.randomBytes(NONCE_BYTES), NONCE_BYTES + json.length + TAG_BITS / Byte.SIZE);
    Crypto.run(
        () -> {
          cipher.init(
              Cipher.ENCRYPT_MODE, key, new GCMParameterSpec(TAG_BITS, box, 0, NONCE_BYTES));
          return cipher.doFinal(json, 0, json.length, box, NONCE_BYTES);
        });
    return box;
  }

  /** Returns the JSON, unless the bytes were not sealed with this secret. */
  public synchronized Optional<byte[]> open(byte[] box) {
    if (box.length < NONCE_BYTES + TAG_BITS / Byte.SIZE) {
      return Optional.empty();
    }
    try {
      cipher.init(Cipher.DECRYPT_MODE, key, new GCMParameterSpec(TAG_BITS, box, 0, NONCE_BYTES));
      return Optional.of(cipher.doFinal(box, NONCE_BYTES, box.length - NONCE_BYTES));
    } catch (GeneralSecurityException notOurs) {
      return Optional.empty();
    }
  }
}
