package dev.edgewise.node.model.journal;

import org.jspecify.annotations.Nullable;

/**
 * One value in a standby's copy of a home's journal. The standby need not understand it until it
 * takes over.
 *
 * @param key a job's key at its home, or 0 for a note
 * @param value null erases the part, and with an empty part all of the key
 */
@SuppressWarnings("ArrayRecordComponent") // Passed on, never compared or changed.
public record CopyRow(long key, String part, byte @Nullable [] value) {
  private static final long OVERHEAD_BYTES = 32;

  public long bytes() {
    return OVERHEAD_BYTES + part.length() + (value == null ? 0 : value.length);
  }
}
