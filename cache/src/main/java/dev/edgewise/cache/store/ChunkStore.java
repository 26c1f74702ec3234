package dev.edgewise.cache.store;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A node's cached chunks: a fixed number of slots on disk, and the hottest also in memory.
 *
 * <p>Any thread may call it. Methods that declare an {@link IOException} block, and no others do.
 */
public final class ChunkStore {
  /*
   * A policy assumes that the caches were empty when its term began. Chunks from an earlier term or process are "left over": they still serve reads, and are evicted first. So the cache holds at least what the policy assumes, and never costs more than the policy counts.
   */

  private final Path directory;
  private final int slots;
  private final Runnable onDamage;
  private final Cache<ChunkId, Chunk> memory;
  private final Object fileChanges = new Object();

  // Guarded by this, which is never held during I/O. Sizes of files, least recently used first.
  private final Map<ChunkId, Long> placed = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<ChunkId, Long> leftOver = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<String, Long> bytesByObject = new HashMap<>();
  private long term;
  private long bytes;
  private long changes;

  /** Takes up what the directory holds, as far as it fits. */
  public ChunkStore(Path directory, int slots, long memoryBytes, Runnable onDamage)
      throws IOException {
    this.directory = Files.createDirectories(directory);
    this.slots = slots;
    this.onDamage = onDamage;
    this.memory =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(memoryBytes)
            .<ChunkId, Chunk>weigher((id, chunk) -> chunk.bytes().length + chunk.label().length())
            .build();
    for (Listing.Entry file : Listing.oldestFirst(directory, 1)) {
      Optional<ChunkId> id = ChunkId.ofFile(file.path().getFileName().toString());
      if (id.isPresent()) {
        list(leftOver, id.get(), file.size());
      } else if (file.path().toString().endsWith(".part")) {
        Files.delete(file.path());
      }
    }
    trim();
  }

  public Optional<Chunk> get(ChunkId id) throws IOException {
    if (!use(id)) {
      return Optional.empty();
    }
    Chunk hot = memory.getIfPresent(id);
    if (hot != null) {
      return Optional.of(hot);
    }
    Optional<Chunk> stored;
    try {
      stored = ChunkFile.read(fileOf(id), id);
    } catch (IOException unreadable) {
      stored = Optional.empty();
    }
    if (stored.isPresent()) {
      memory.asMap().putIfAbsent(id, stored.get());
    } else if (holds(id)) {
      onDamage.run();
      remove(id);
    }
    return stored;
  }

  /** Stores or replaces a chunk where a policy has placed it. */
  public void put(ChunkId id, Chunk chunk, long policyTerm) throws IOException {
    Path partial = Files.createTempFile(directory, null, ".part");
    try {
      ChunkFile.write(partial, id, chunk);
      long size = Files.size(partial);
      synchronized (fileChanges) {
        Files.move(partial, fileOf(id), StandardCopyOption.ATOMIC_MOVE);
        memory.put(id, chunk);
        place(id, size, policyTerm);
        trim();
      }
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  /** Notes that a policy has placed a chunk that was here already. */
  public synchronized void adopt(ChunkId id, long policyTerm) {
    Long size = placed.containsKey(id) ? placed.get(id) : leftOver.get(id);
    if (size != null) {
      place(id, size, policyTerm);
    }
  }

  public void remove(ChunkId id) throws IOException {
    synchronized (fileChanges) {
      unlist(id);
      memory.invalidate(id);
      Files.deleteIfExists(fileOf(id));
    }
  }

  /** Removes the least valued chunks until that many bytes are gone, or none is left. */
  public void evict(long wantedBytes) throws IOException {
    long target = bytes() - wantedBytes;
    for (ChunkId next = leastValued(); next != null && bytes() > target; next = leastValued()) {
      remove(next);
    }
  }

  public synchronized boolean holds(ChunkId id) {
    return placed.containsKey(id) || leftOver.containsKey(id);
  }

  public synchronized long bytes() {
    return bytes;
  }

  public synchronized long bytesOf(String object) {
    return bytesByObject.getOrDefault(object, 0L);
  }

  /** Returns a number that changes whenever the contents do. */
  public synchronized long changes() {
    return changes;
  }

  /** Returns how many bytes it holds of the objects of which it holds most. */
  public synchronized Map<String, Long> largestObjects(int count) {
    return bytesByObject.entrySet().stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .limit(count)
        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private synchronized boolean use(ChunkId id) {
    return placed.get(id) != null || leftOver.get(id) != null;
  }

  private synchronized void place(ChunkId id, long size, long policyTerm) {
    if (policyTerm != term) {
      term = policyTerm;
      leftOver.putAll(placed);
      placed.clear();
    }
    unlist(id);
    list(placed, id, size);
  }

  private void trim() throws IOException {
    for (ChunkId surplus = surplus(); surplus != null; surplus = surplus()) {
      remove(surplus);
    }
  }

  private synchronized @Nullable ChunkId surplus() {
    return placed.size() + leftOver.size() <= slots ? null : leastValued();
  }

  private synchronized @Nullable ChunkId leastValued() {
    return (leftOver.isEmpty() ? placed : leftOver).keySet().stream().findFirst().orElse(null);
  }

  private synchronized void list(Map<ChunkId, Long> kind, ChunkId id, long size) {
    kind.put(id, size);
    count(id, size);
  }

  private synchronized void unlist(ChunkId id) {
    Long size = placed.containsKey(id) ? placed.remove(id) : leftOver.remove(id);
    if (size != null) {
      count(id, -size);
    }
  }

  private void count(ChunkId id, long size) {
    bytes += size;
    changes++;
    bytesByObject.merge(id.object(), size, (held, more) -> held + more == 0 ? null : held + more);
  }

  private Path fileOf(ChunkId id) {
    return directory.resolve(id.fileName());
  }
}
