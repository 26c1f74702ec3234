package dev.edgewise.cache.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Optional;

/**
 * A chunk on disk: a SHA-256, the label's length, the label, the bytes. The hash covers the rest
 * and the chunk's id, so a torn, damaged or misplaced file is noticed and none needs a sync.
 */
final class ChunkFile {
  private static final int HEAD_BYTES = Sha256.BYTES + Integer.BYTES;
  private static final int MAX_BYTES = 2 * Chunk.BYTES;

  private ChunkFile() {}

  static void write(Path file, ChunkId id, Chunk chunk) throws IOException {
    byte[] label = chunk.label().getBytes(UTF_8);
    ByteBuffer content = ByteBuffer.allocate(HEAD_BYTES + label.length + chunk.bytes().length);
    content.position(Sha256.BYTES).putInt(label.length).put(label).put(chunk.bytes());
    Files.write(file, content.put(0, hash(id, content.array())).array());
  }

  /** Returns nothing if the file is not what was written. */
  static Optional<Chunk> read(Path file, ChunkId id) throws IOException {
    byte[] content = Files.size(file) > MAX_BYTES ? new byte[0] : Files.readAllBytes(file);
    if (content.length < HEAD_BYTES
        || !Arrays.equals(hash(id, content), Arrays.copyOf(content, Sha256.BYTES))) {
      return Optional.empty();
    }
    int labelBytes = ByteBuffer.wrap(content).getInt(Sha256.BYTES);
    return Optional.of(
        new Chunk(
            new String(content, HEAD_BYTES, labelBytes, UTF_8),
            Arrays.copyOfRange(content, HEAD_BYTES + labelBytes, content.length)));
  }

  private static byte[] hash(ChunkId id, byte[] content) {
    MessageDigest digest = Sha256.start();
    digest.update(id.fileName().getBytes(UTF_8));
    digest.update(content, Sha256.BYTES, content.length - Sha256.BYTES);
    return digest.digest();
  }
}
