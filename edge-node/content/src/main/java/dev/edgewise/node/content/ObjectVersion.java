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
 * @param finalUrl stands for the URL that sent it, if that is not the one that was asked for
 * @param storable whether a shared cache may keep it, and could use it again
 */
public record ObjectVersion(
    String identity,
    boolean joinable,
    long length,
    @Nullable String finalUrl,
    @Nullable String etag,
    @Nullable String lastModified,
    @Nullable String contentType,
    @Nullable String contentEncoding,
    boolean storable,
    Freshness freshness) {

  /**
   * When it must be revalidated.
   *
   * @param clock the one that {@code untilMillis} is a reading of; by any other clock it is stale
   * @param lifetimeMillis what the origin granted, for a revalidation that does not say it again
   * @param staleAllowed whether it may serve after that while the origin is out of reach
   */
  record Freshness(
      @Nullable String clock, long untilMillis, long lifetimeMillis, boolean staleAllowed) {
    static final Freshness NONE = new Freshness(null, 0, 0, true);

    boolean holdsAt(ClockReading now) {
      long leftMillis = untilMillis - now.millis();
      return now.clock().equals(clock) && leftMillis > 0 && leftMillis <= lifetimeMillis;
    }
  }

  /** Content that a checksum names never changes, so its freshness is never asked for. */
  static ObjectVersion checksummed(
      String sha256, long length, @Nullable String contentType, @Nullable String contentEncoding) {
    return new ObjectVersion(
        sha256 + " " + length,
        true,
        length,
        null,
        '"' + sha256 + '"',
        null,
        contentType,
        contentEncoding,
        true,
        Freshness.NONE);
  }

  static boolean isStrong(@Nullable String etag) {
    return etag != null && !etag.startsWith("W/");
  }

  /** Restates a chunk's freshness on another clock, given the same moment on both. */
  static Chunk onAnotherClock(Chunk chunk, ClockReading from, ClockReading to) {
    ObjectVersion version = of(chunk);
    Freshness old = version.freshness();
    return from.clock().equals(old.clock())
        ? version
            .with(
                new Freshness(
                    to.clock(),
                    old.untilMillis() - from.millis() + to.millis(),
                    old.lifetimeMillis(),
                    old.staleAllowed()))
            .label(chunk.bytes())
        : chunk;
  }

  static ObjectVersion of(Chunk chunk) {
    return Wire.read(chunk.label().getBytes(UTF_8), ObjectVersion.class);
  }

  Chunk label(byte[] bytes) {
    return new Chunk(new String(Wire.bytes(this), UTF_8), bytes);
  }

  ObjectVersion with(Freshness renewed) {
    return new ObjectVersion(
        identity,
        joinable,
        length,
        finalUrl,
        etag,
        lastModified,
        contentType,
        contentEncoding,
        storable,
        renewed);
  }

  boolean endsWith(int index, Chunk chunk) {
    return length < 0 ? chunk.bytes().length < Chunk.BYTES : (index + 1L) * Chunk.BYTES >= length;
  }
}
