package dev.edgewise.api.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.ByteSize;
import java.util.Arrays;

/** What a secret holds. It never prints itself, and no complaint quotes it. */
public record SecretValue(String text) {
  public static final int MAX_BYTES = 32 << 10;

  /** Takes what an environment variable can hold, or throws an {@link IllegalArgumentException}. */
  public static SecretValue of(byte[] bytes) {
    if (bytes.length == 0) {
      throw new IllegalArgumentException("the secret's value is empty");
    }
    if (bytes.length > MAX_BYTES) {
      throw new IllegalArgumentException(
          "a secret's value may have at most " + new ByteSize(MAX_BYTES));
    }
    String text = new String(bytes, UTF_8);
    if (text.indexOf(0) >= 0 || !Arrays.equals(text.getBytes(UTF_8), bytes)) {
      throw new IllegalArgumentException(
          "a secret's value must be UTF-8 text without a NUL character; encode it with base64");
    }
    return new SecretValue(text);
  }

  public byte[] bytes() {
    return text.getBytes(UTF_8);
  }

  @Override
  public String toString() {
    return "(secret)";
  }
}
