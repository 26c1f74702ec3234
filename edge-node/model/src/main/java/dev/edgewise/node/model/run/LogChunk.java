package dev.edgewise.node.model.run;

/**
 * A piece of an attempt's output.
 *
 * @param complete the attempt has ended and nothing follows these bytes
 */
@SuppressWarnings("ArrayRecordComponent") // Passed on once, never compared or changed.
public record LogChunk(byte[] bytes, boolean complete) {
  public static final int MAX_BYTES = 128 * 1024;
}
