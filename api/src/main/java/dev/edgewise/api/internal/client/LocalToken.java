package dev.edgewise.api.internal.client;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;

/** The admin token that one user's nodes and clients on one machine share. */
public final class LocalToken {
  private LocalToken() {}

  /** Returns {@code $EDGEWISE_HOME}, else {@code ~/.edgewise}. */
  public static Path directory(Map<String, String> environment) {
    String chosen = environment.get("EDGEWISE_HOME");
    return chosen != null && !chosen.isEmpty()
        ? Path.of(chosen)
        : Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")), ".edgewise");
  }

  public static Path file(Map<String, String> environment) {
    return directory(environment).resolve("token");
  }

  /** Returns the token, if a node has made one. */
  public static Optional<String> find(Map<String, String> environment) throws IOException {
    Path file = file(environment);
    return Files.exists(file) ? Optional.of(Files.readString(file).strip()) : Optional.empty();
  }

  /** Returns the admin token of a node: {@code $EDGEWISE_TOKEN}, else the shared one. */
  public static String ofNode(Map<String, String> environment) throws IOException {
    String given = environment.getOrDefault("EDGEWISE_TOKEN", "");
    return given.isBlank() ? findOrCreate(environment) : given.strip();
  }

  /** Returns the token, making one that only this user can read if there is none. */
  public static String findOrCreate(Map<String, String> environment) throws IOException {
    Path file = file(environment);
    if (!Files.exists(file)) {
      byte[] secret = new byte[32];
      new SecureRandom().nextBytes(secret);
      Path draft =
          Files.createTempFile(Files.createDirectories(directory(environment)), "token", "");
      try {
        Files.writeString(draft, HexFormat.of().formatHex(secret) + "\n", StandardOpenOption.SYNC);
        // A link appears whole or not at all, so nodes that start together agree on one token.
        Files.createLink(file, draft);
      } catch (FileAlreadyExistsException lostTheRace) {
        // The other node's token serves both.
      } finally {
        Files.delete(draft);
      }
    }
    return Files.readString(file).strip();
  }
}
