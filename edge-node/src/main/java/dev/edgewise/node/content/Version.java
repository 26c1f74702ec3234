package dev.edgewise.node.content;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.internal.Wire;
import dev.edgewise.cache.store.Chunk;
import org.jspecify.annotations.Nullable;

/**
 * One version of an object. Every chunk is labelled with it.
 *
 * @param identity equal only for versions whose chunks may be joined
 * @param joinable false if no other answer can be shown to be of this version
 * @param length in bytes, or -1 if the origin did not say
 * @param storable whether a shared cache may keep it, and could use it again
 */
public record Version(
    String identity,
    boolean joinable,
    long length,
    @Nullable String etag,
    @Nullable String lastModified,
    @Nullable String contentType,
    boolean storable,
    Freshness freshness) {

  /**
   * When it must be revalidated.
   *
   * @param lifetimeMillis what the origin granted, for a revalidation that does not say it again
   * @param staleAllowed whether it may serve after that while the origin is out of reach
   */
  record Freshness(long untilMillis, long lifetimeMillis, boolean staleAllowed) {
    static final Freshness FOR_EVER = new Freshness(Long.MAX_VALUE, 0, true);
  }

  /** Content that a checksum names never changes. */
  static Version checksummed(String sha256, long length, @Nullable String contentType) {
    return new Version(
        sha256 + " " + length,
        true,
        length,
        '"' + sha256 + '"',
        null,
        contentType,
        true,
        Freshness.FOR_EVER);
  }

  static Version of(Chunk chunk) {
    return Wire.read(chunk.label().getBytes(UTF_8), Version.class);
  }

  Chunk label(byte[] bytes) {
    return new Chunk(new String(Wire.bytes(this), UTF_8), bytes);
  }

  Version with(Freshness renewed) {
    return new Version(
        identity, joinable, length, etag, lastModified, contentType, storable, renewed);
  }

  boolean endsWith(int index, Chunk chunk) {
    return length < 0 ? chunk.bytes().length < Chunk.BYTES : (index + 1L) * Chunk.BYTES >= length;
  }
}
