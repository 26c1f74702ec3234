package dev.edgewise.node.support;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.function.Supplier;

/** A small JSON file that only the node's user can read, replaced whole or not at all. Blocking. */
public final class PrivateFile<T> {
  private static final int FORMAT = 1;

  private record Versioned(int format, JsonNode content) {}

  private final Path path;
  private final Class<T> type;

  public PrivateFile(Path path, Class<T> type) {
    this.path = path;
    this.type = type;
  }

  public Optional<T> read() {
    if (!Files.exists(path)) {
      return Optional.empty();
    }
    try {
      Versioned file = Wire.mapper().readValue(path.toFile(), Versioned.class);
      if (file.format() != FORMAT) {
        throw new StartupException(
            "%s has format %d; this Edgewise reads format %d"
                .formatted(path, file.format(), FORMAT));
      }
      return Optional.of(Wire.mapper().treeToValue(file.content(), type));
    } catch (IOException e) {
      // The parser's own words could quote a key.
      throw new StartupException(
          path + " is damaged or cannot be read; restore it from a backup", e);
    }
  }

  public T readOrCreate(Supplier<T> fresh) {
    return read().orElseGet(() -> write(fresh.get()));
  }

  /** Returns the value once it is durable. */
  public T write(T value) {
    try {
      Path directory = LocalFiles.createPrivateDirectories(requireNonNull(path.getParent()));
      Path draft = Files.createTempFile(directory, ".draft", "");
      try {
        Files.write(
            draft, Wire.bytes(new Versioned(FORMAT, Wire.tree(value))), StandardOpenOption.SYNC);
        Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
      LocalFiles.sync(directory);
      return value;
    } catch (IOException e) {
      throw new EdgewiseException(503, "cannot write " + path + ": " + e.getMessage());
    }
  }
}
