package dev.edgewise.node.core.simulation;

import dev.edgewise.api.internal.SecretValue;
import dev.edgewise.node.core.port.Sealer;
import java.util.HexFormat;
import java.util.Optional;

/** Pretend encryption, which opens only with the same key and label. */
record SimSealer(String key) implements Sealer {
  @Override
  public String seal(SecretValue value, String label) {
    return prefix(label) + HexFormat.of().formatHex(value.bytes());
  }

  @Override
  public Optional<SecretValue> open(String ciphertext, String label) {
    return Optional.of(ciphertext)
        .filter(text -> text.startsWith(prefix(label)))
        .map(text -> HexFormat.of().parseHex(text.substring(prefix(label).length())))
        .map(SecretValue::of);
  }

  private String prefix(String label) {
    return key + " " + label + " ";
  }
}
