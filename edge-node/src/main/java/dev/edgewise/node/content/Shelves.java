package dev.edgewise.node.content;

import dev.edgewise.cache.store.ChunkStore;
import dev.edgewise.cache.store.ObjectStore;
import dev.edgewise.node.config.NodeConfig;
import java.io.IOException;
import java.nio.file.Path;

/** What a node keeps on its disk for jobs. Opening it blocks. */
public record Shelves(
    ChunkStore chunks,
    ObjectStore objects,
    DiskSpace space,
    ObjectClock clock,
    Traffic traffic,
    Path dataDirectory,
    NodeConfig config) {
  static final String OBJECTS = "objects";

  public static Shelves open(Path dataDirectory, NodeConfig config) throws IOException {
    Traffic traffic = new Traffic(config.cache().costs());
    Path cache = dataDirectory.resolve("cache");
    Path objects = dataDirectory.resolve(OBJECTS);
    // Twice the journal's floor, so that files never make the node refuse jobs.
    long keptFreeBytes = 2 * config.limits().minFreeDisk().bytes();
    ChunkStore chunks =
        new ChunkStore(
            cache,
            config.cache().slots(),
            config.cache().memory().bytes(),
            () -> traffic.suffered(Traffic.Setback.DAMAGED));
    ObjectClock clock = new ObjectClock(objects, System::nanoTime);
    return new Shelves(
        chunks,
        new ObjectStore(
            objects,
            new ObjectStore.Limits(
                config.limits().objects().bytes(), config.retention().age(), keptFreeBytes),
            clock),
        new DiskSpace(chunks, cache, keptFreeBytes),
        clock,
        traffic,
        dataDirectory,
        config);
  }
}
