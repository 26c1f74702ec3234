package dev.edgewise.node.content;

import dev.edgewise.api.internal.format.Digests;
import dev.edgewise.cache.store.Chunk;
import java.io.IOException;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** One reader's pass over one version of an object. It blocks. */
public final class OpenObject {
  /** Takes an object's bytes in order, and blocks until it can take more. */
  public interface Sink {
    void accept(byte[] bytes, int offset, int length) throws IOException;
  }

  /** Supplies chunks of a version to a reader who means to go on up to the last index. */
  interface Chunks {
    Chunk get(int index, ObjectVersion version, int lastIndex) throws IOException;
  }

  private final ObjectVersion version;
  private final @Nullable String sha256;
  private final Chunks chunks;

  OpenObject(ObjectVersion version, @Nullable String sha256, Chunks chunks) {
    this.version = version;
    this.sha256 = sha256;
    this.chunks = chunks;
  }

  public ObjectVersion version() {
    return version;
  }

  /** Copies it all. If its checksum is wrong, this fails before the last chunk. */
  public void copy(Sink sink) throws IOException {
    MessageDigest digest = Digests.start();
    int lastIndex = version.length() < 0 ? Integer.MAX_VALUE : indexOf(version.length() - 1);
    boolean ended = false;
    for (int index = 0; !ended; index++) {
      Chunk chunk = chunks.get(index, version, lastIndex);
      ended = version.endsWith(index, chunk);
      if (sha256 != null) {
        digest.update(chunk.bytes());
        if (ended) {
          check(Digests.finish(digest), sha256);
        }
      }
      sink.accept(chunk.bytes(), 0, chunk.bytes().length);
    }
  }

  /** Copies the bytes from one offset up to, but not including, another within its length. */
  public void copy(long from, long to, Sink sink) throws IOException {
    int lastIndex = indexOf(to - 1);
    for (int index = indexOf(from); index <= lastIndex; index++) {
      byte[] bytes = chunks.get(index, version, lastIndex).bytes();
      long start = (long) index * Chunk.BYTES;
      int offset = (int) Math.max(0, from - start);
      sink.accept(bytes, offset, (int) Math.min(bytes.length, to - start) - offset);
    }
  }

  static void check(String actual, String sha256) {
    if (!actual.equals(sha256)) {
      throw new ChangedException("its SHA-256 is " + actual + ", not " + sha256);
    }
  }

  private static int indexOf(long offset) {
    return (int) Math.min(Integer.MAX_VALUE - 1, Math.max(0, offset) / Chunk.BYTES);
  }
}
