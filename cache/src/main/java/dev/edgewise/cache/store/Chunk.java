package dev.edgewise.cache.store;

/**
 * The content of a chunk. Only an object's last one is shorter than {@link #BYTES}.
 *
 * @param label says which version of the object it is from; the store does not read it
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
public record Chunk(String label, byte[] bytes) {
  public static final int BYTES = 1 << 20;
}
