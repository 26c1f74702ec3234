package dev.edgewise.cache.store;

import java.util.Optional;
import java.util.regex.Pattern;

/**
 * One fixed-size piece of an object, which is what a policy calls a file.
 *
 * @param object 32 hexadecimal digits that stand for the object
 */
public record ChunkId(String object, int index) {
  private static final Pattern OBJECT = Pattern.compile("[0-9a-f]{32}");

  public ChunkId {
    if (!OBJECT.matcher(object).matches() || index < 0) {
      throw new IllegalArgumentException("not a chunk: " + object + "-" + index);
    }
  }

  static Optional<ChunkId> ofFile(String name) {
    return name.matches(OBJECT + "-(0|[1-9]\\d{0,8})")
        ? Optional.of(new ChunkId(name.substring(0, 32), Integer.parseInt(name.substring(33))))
        : Optional.empty();
  }

  String fileName() {
    return object + "-" + index;
  }
}
