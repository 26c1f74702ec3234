package dev.edgewise.node.content;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.cache.policy.Costs;
import dev.edgewise.cache.store.Chunk;
import dev.edgewise.cache.store.ChunkId;
import dev.edgewise.cache.store.ObjectId;
import dev.edgewise.learning.forecast.TransferRates;
import dev.edgewise.node.model.peer.Query;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A question about cached chunks or stored objects. */
public sealed interface ContentQuery<T> extends Query<T> {
  /** Long enough for a few chunks on a link of 1 Mbit/s. A node that dies is noticed sooner. */
  Duration TRANSFER = Duration.ofSeconds(90);

  /**
   * A policy's decision, in the names of nodes.
   *
   * @param holder where the chunk is to be from now on; null for a bypass
   * @param fetch whether the holder has yet to store it
   * @param term changes whenever the policy starts afresh
   */
  record Advice(@Nullable String holder, boolean fetch, @Nullable ChunkId evicted, long term) {
    public static final Advice NONE = new Advice(null, false, null, 0);
  }

  /** What a node holds, and how fast chunks reach it: its entry in the cache directory. */
  record Holdings(
      String node, long incarnation, long serial, Map<String, Long> bytesByObject, Rates rates) {}

  /** Nanoseconds a byte, by where a chunk comes from. Ages are in microseconds. */
  record Rates(TransferRates site, TransferRates otherSite, TransferRates origin) {}

  /** To the owner of the site's policy. Asking twice counts as two requests. */
  @JsonTypeName("Decide")
  record Decide(String asker, ChunkId chunk, Costs costs) implements ContentQuery<Advice> {}

  /** Refused with 404 unless the node holds it, of that version if one is named. */
  @JsonTypeName("ReadChunk")
  record ReadChunk(ChunkId chunk, @Nullable String version) implements ContentQuery<Chunk> {
    @Override
    public Duration hold() {
      return TRANSFER;
    }
  }

  /** To the node where the policy has placed a chunk that another has read. */
  @JsonTypeName("KeepChunk")
  record KeepChunk(ChunkId id, Chunk chunk, Advice advice) implements ContentQuery<Boolean> {}

  /** To the node that stores the object. */
  @JsonTypeName("ReadObject")
  record ReadObject(ObjectId object, int index) implements ContentQuery<Chunk> {
    @Override
    public Duration hold() {
      return TRANSFER;
    }
  }

  /** To a node of another site, which does not share the sender's board. */
  @JsonTypeName("Share")
  record Share(Holdings holdings) implements ContentQuery<Boolean> {}
}
