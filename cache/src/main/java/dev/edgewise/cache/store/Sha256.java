package dev.edgewise.cache.store;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

final class Sha256 {
  static final int BYTES = 32;

  /** The JDK's own copy would make a system call for every 8 KB. */
  private static final int READ_BYTES = 128 << 10;

  private Sha256() {}

  /** Returns a digest that has taken in the whole file. It blocks. */
  static MessageDigest ofFile(Path file) throws IOException {
    MessageDigest digest = start();
    byte[] buffer = new byte[READ_BYTES];
    try (InputStream content = Files.newInputStream(file)) {
      for (int count = content.read(buffer); count >= 0; count = content.read(buffer)) {
        digest.update(buffer, 0, count);
      }
    }
    return digest;
  }

  static MessageDigest start() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
