package dev.edgewise.node.core.port;

import dev.edgewise.api.internal.SecretValue;
import java.util.Optional;

/** Encrypts secrets for this node's disk. It is called on the loop, and does not block. */
public interface Sealer {
  /** The result opens only with the same key and the same label. */
  String seal(SecretValue value, String label);

  Optional<SecretValue> open(String ciphertext, String label);
}
