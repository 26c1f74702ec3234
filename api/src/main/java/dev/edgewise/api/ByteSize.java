package dev.edgewise.api;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An amount of memory or disk, written like {@code 512MiB} or {@code 2GB}. */
public record ByteSize(long bytes) {
  private static final Pattern TEXT =
      Pattern.compile("(?i)(\\d{1,19}(?:\\.\\d{1,9})?) ?(?:([kmgt])(i?))?(b?)");
  private static final String PREFIXES = "KMGT";

  public ByteSize {
    if (bytes < 0) {
      throw new IllegalArgumentException("a size cannot be negative: " + bytes);
    }
  }

  /** Reads {@code KiB} to {@code TiB} as powers of 1024, and {@code KB} to {@code TB} of 1000. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static ByteSize parse(String text) {
    Matcher parts = TEXT.matcher(text.strip());
    if (!parts.matches() || parts.end(1) == parts.end()) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a size; write a number and a unit, like 512MiB or 2GB");
    }
    BigDecimal amount = new BigDecimal(parts.group(1));
    String prefix = parts.group(2);
    if (prefix != null) {
      int power = 1 + PREFIXES.indexOf(prefix.toUpperCase(Locale.ROOT));
      amount =
          amount.multiply(BigDecimal.valueOf(parts.group(3).isEmpty() ? 1000 : 1024).pow(power));
    }
    if (amount.toBigInteger().bitLength() >= Long.SIZE) {
      throw new IllegalArgumentException("the size '" + text + "' is too large");
    }
    return new ByteSize(amount.longValue());
  }

  /** Returns the size in the largest unit that holds it exactly. */
  @JsonValue
  @Override
  public String toString() {
    for (int power = PREFIXES.length(); power > 0 && bytes > 0; power--) {
      long binary = 1L << (10 * power);
      long decimal = (long) Math.pow(1000, power);
      if (bytes % binary == 0) {
        return bytes / binary + PREFIXES.substring(power - 1, power) + "iB";
      }
      if (bytes % decimal == 0) {
        return bytes / decimal + PREFIXES.substring(power - 1, power) + "B";
      }
    }
    return bytes + "B";
  }
}
