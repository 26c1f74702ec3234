package dev.edgewise.node.content;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.cache.store.Chunk;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Where an object really comes from. It blocks, and fails with an {@link EdgewiseException}. */
interface Origin {
  /**
   * Reads a chunk.
   *
   * @param expected the version that it must be of, if one is known
   * @param lastWanted says how far the caller will read on from here
   */
  Chunk read(int index, @Nullable ObjectVersion expected, IntSupplier lastWanted);

  /** Returns the current version, given one that is no longer fresh. */
  default ObjectVersion revalidate(ObjectVersion known) {
    return known;
  }

  /** Lets go of what was kept open for the one reader of a version that is not joinable. */
  default void release(ObjectVersion version) {}

  default void close() {}
}
