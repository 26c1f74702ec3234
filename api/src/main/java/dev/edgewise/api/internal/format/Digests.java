package dev.edgewise.api.internal.format;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;

/** SHA-256, in lower-case hexadecimal. */
public final class Digests {
  private static final String PREFIX = "sha256:";
  private static final Pattern DIGITS = Pattern.compile("[0-9a-f]{64}");

  private Digests() {}

  public static String check(String typed) {
    String lower = typed.toLowerCase(Locale.ROOT);
    String digits = lower.startsWith(PREFIX) ? lower.substring(PREFIX.length()) : lower;
    if (!DIGITS.matcher(digits).matches()) {
      throw new IllegalArgumentException("sha256 must be 64 hexadecimal digits");
    }
    return digits;
  }

  public static MessageDigest start() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  public static String finish(MessageDigest digest) {
    return HexFormat.of().formatHex(digest.digest());
  }

  public static String of(Path file) throws IOException {
    MessageDigest digest = start();
    Streams.copy(file, new DigestOutputStream(OutputStream.nullOutputStream(), digest));
    return finish(digest);
  }
}
