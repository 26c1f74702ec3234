package dev.edgewise.node.model.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.internal.format.Digests;
import dev.edgewise.api.internal.format.ImageName;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The images that a node holds, and how fast it pulls others.
 *
 * @param bytesByKey the size of each, by a hash of its name, which is short and tells others
 *     nothing
 */
public record ImageStock(Map<Long, Long> bytesByKey, long pullBytesPerSecond) {
  /** Until a node has pulled one: a link of 100 Mbit/s. */
  public static final ImageStock EMPTY = new ImageStock(Map.of(), 12_500_000);

  private static final long ASSUMED_BYTES = 200_000_000;
  private static final long SET_UP_MICROS = 500_000;

  public static long keyOf(ImageName image) {
    return ByteBuffer.wrap(Digests.start().digest(image.toString().getBytes(UTF_8))).getLong();
  }

  /** Returns an image's size if it is here. */
  public Optional<Long> bytesOf(ImageName image) {
    return bytesByKey.isEmpty()
        ? Optional.empty()
        : image.localNames().stream()
            .flatMap(name -> Stream.ofNullable(bytesByKey.get(keyOf(name))))
            .findFirst();
  }

  /** Returns the time until the node has an image, given its size if another node knows it. */
  public long pullMicros(ImageName image, Optional<Long> bytes) {
    return bytesOf(image).isPresent()
        ? 0
        : SET_UP_MICROS
            + Math.round(1e6 * (double) bytes.orElse(ASSUMED_BYTES) / (double) pullBytesPerSecond);
  }
}
