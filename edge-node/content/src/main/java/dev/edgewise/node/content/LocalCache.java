package dev.edgewise.node.content;

import dev.edgewise.cache.store.Chunk;
import dev.edgewise.cache.store.ChunkId;
import dev.edgewise.cache.store.ChunkStore;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's chunks, as the policy and other nodes deal with them. For any thread. */
final class LocalCache {
  private static final Logger LOG = LoggerFactory.getLogger(LocalCache.class);
  private static final long ARRIVAL_TIMEOUT_SECONDS = 60;

  private final ChunkStore store;
  private final CacheStats stats;
  private final LongSupplier spareDiskBytes;
  private final Map<ChunkId, CompletableFuture<Boolean>> arriving = new ConcurrentHashMap<>();

  LocalCache(ChunkStore store, CacheStats stats, LongSupplier spareDiskBytes) {
    this.store = store;
    this.stats = stats;
    this.spareDiskBytes = spareDiskBytes;
  }

  boolean holds(ChunkId id) {
    return store.holds(id);
  }

  /** Blocks. Returns the chunk if it is here, and of that version if one is named. */
  Optional<Chunk> read(ChunkId id, @Nullable String version) throws IOException {
    return store
        .get(id)
        .filter(chunk -> version == null || version.equals(ObjectVersion.of(chunk).identity()));
  }

  /** Says that a chunk is being fetched, so that others wait for it and do not fetch it too. */
  void expect(ChunkId id) {
    arriving.computeIfAbsent(
        id,
        absent ->
            new CompletableFuture<Boolean>()
                .completeOnTimeout(false, ARRIVAL_TIMEOUT_SECONDS, TimeUnit.SECONDS));
  }

  void stopExpecting(ChunkId id) {
    Optional.ofNullable(arriving.remove(id)).ifPresent(arrival -> arrival.complete(true));
  }

  /** Completes once the chunk is not being fetched. */
  CompletableFuture<Boolean> settled(ChunkId id) {
    return arriving.getOrDefault(id, CompletableFuture.completedFuture(true));
  }

  /** Blocks. Carries out a placement here. A failing disk costs the copy, and not the read. */
  boolean keep(ChunkId id, Chunk chunk, ContentQuery.Advice advice) {
    try {
      evictFor(advice);
      if (spareDiskBytes.getAsLong() > Chunk.BYTES) {
        long start = System.nanoTime();
        store.put(id, chunk, advice.term());
        stats.timed(CacheStats.Route.STORE, chunk, start);
        return true;
      }
    } catch (IOException e) {
      LOG.debug("Could not store a chunk", e);
    }
    stats.countFailure(CacheStats.Failure.DISK);
    return false;
  }

  /** Blocks. Carries out a placement of a chunk that was here already. */
  void adopt(ChunkId id, ContentQuery.Advice advice) throws IOException {
    evictFor(advice);
    store.adopt(id, advice.term());
  }

  void drop(ChunkId id) throws IOException {
    if (store.holds(id)) {
      store.remove(id);
    }
  }

  private void evictFor(ContentQuery.Advice advice) throws IOException {
    if (advice.evicted() != null) {
      store.remove(advice.evicted());
    }
  }
}
