package dev.edgewise.api.internal.format;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Locale;

/** SHA-256, in lower-case hexadecimal. */
public final class Digests {
  private Digests() {}

  public static String check(String typed) {
    String digits = typed.toLowerCase(Locale.ROOT).replaceFirst("^sha256:", "");
    if (!digits.matches("[0-9a-f]{64}")) {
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
    Files.copy(file, new DigestOutputStream(OutputStream.nullOutputStream(), digest));
    return finish(digest);
  }
}
