package dev.edgewise.node.transport.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.crypto.tink.Aead;
import dev.edgewise.api.internal.SecretValue;
import dev.edgewise.node.core.port.Sealer;
import dev.edgewise.node.support.PrivateFile;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.Optional;

/** The key under which a node seals secrets for its journal. It never leaves the node. */
public final class SecretsKey implements Sealer {
  private record Stored(String key) {}

  private final Aead cipher;

  private SecretsKey(Aead cipher) {
    this.cipher = cipher;
  }

  /** Reads the key, or makes it. It blocks. */
  public static SecretsKey in(Path file) {
    Stored stored =
        new PrivateFile<>(file, Stored.class).readOrCreate(() -> new Stored(Crypto.newSecret()));
    return new SecretsKey(Crypto.run(() -> SiteKey.cipher(HexFormat.of().parseHex(stored.key()))));
  }

  @Override
  public String seal(SecretValue value, String label) {
    return Crypto.text(Crypto.run(() -> cipher.encrypt(value.bytes(), label.getBytes(UTF_8))));
  }

  @Override
  public Optional<SecretValue> open(String ciphertext, String label) {
    try {
      return Optional.of(
          SecretValue.of(cipher.decrypt(Crypto.bytes(ciphertext), label.getBytes(UTF_8))));
    } catch (GeneralSecurityException | IllegalArgumentException notOurs) {
      return Optional.empty();
    }
  }
}
