package dev.edgewise.node.content;

import dev.edgewise.cache.policy.Costs;
import dev.edgewise.cache.policy.PolicyName;
import dev.edgewise.cache.store.ChunkStore;
import dev.edgewise.cache.store.ObjectStore;
import dev.edgewise.node.support.StartupException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a node keeps on its disk for jobs. Opening it blocks. */
public record ContentStores(
    ChunkStore chunks,
    ObjectStore objects,
    DiskSpace space,
    ObjectClock clock,
    CacheStats stats,
    Settings settings) {
  /**
   * Where the stores are, and how much they may hold.
   *
   * @param costs null to measure them
   */
  public record Settings(
      Path dataDirectory,
      int cacheSlots,
      long cacheMemoryBytes,
      PolicyName policy,
      @Nullable Costs costs,
      ObjectStore.Limits objectLimits,
      List<GuardedOrigin> credentials) {
    Path objectDirectory() {
      return dataDirectory.resolve("objects");
    }
  }

  public static ContentStores open(Settings settings) throws IOException {
    for (GuardedOrigin origin : settings.credentials()) {
      try {
        origin.credential().check();
      } catch (IOException e) {
        throw new StartupException(String.valueOf(e.getMessage()), e);
      }
    }
    CacheStats stats = new CacheStats(settings.costs());
    Path cache = settings.dataDirectory().resolve("cache");
    ChunkStore chunks =
        new ChunkStore(
            cache,
            settings.cacheSlots(),
            settings.cacheMemoryBytes(),
            () -> stats.countFailure(CacheStats.Failure.DAMAGED));
    ObjectClock clock = new ObjectClock(settings.objectDirectory(), System::nanoTime);
    return new ContentStores(
        chunks,
        new ObjectStore(settings.objectDirectory(), settings.objectLimits(), clock),
        new DiskSpace(chunks, cache, settings.objectLimits().freeDiskBytes()),
        clock,
        stats,
        settings);
  }
}
