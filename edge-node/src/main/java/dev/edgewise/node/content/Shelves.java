package dev.edgewise.node.content;

import dev.edgewise.cache.store.ChunkStore;
import dev.edgewise.cache.store.ObjectStore;
import dev.edgewise.node.config.NodeConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;

/** What a node keeps on its disk for jobs. Opening it blocks. */
public record Shelves(
    ChunkStore chunks,
    ObjectStore objects,
    Traffic traffic,
    Path dataDirectory,
    NodeConfig config) {
  public static Shelves open(Path dataDirectory, NodeConfig config) throws IOException {
    Traffic traffic = new Traffic(config.cache().costs());
    return new Shelves(
        new ChunkStore(
            dataDirectory.resolve("cache"),
            config.cache().slots(),
            config.cache().memory().bytes(),
            () -> traffic.suffered(Traffic.Setback.DAMAGED)),
        new ObjectStore(
            dataDirectory.resolve("objects"),
            new ObjectStore.Limits(
                config.limits().objects().bytes(), config.retention().age(), freeDiskBytes(config)),
            Clock.systemUTC()),
        traffic,
        dataDirectory,
        config);
  }

  /** Twice the journal's floor, so that files never make the node refuse jobs. */
  static long freeDiskBytes(NodeConfig config) {
    return 2 * config.limits().minFreeDisk().bytes();
  }

  long spareDiskBytes() {
    return dataDirectory.toFile().getUsableSpace() - freeDiskBytes(config);
  }
}
