package dev.edgewise.node.drivers;

import dev.edgewise.api.ByteSize;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps some of the disk free, by naming the attempt that has written most when it runs low.
 * Blocks.
 */
final class DiskFloor {
  private static final long LEAST_BYTES_TO_BLAME = 1 << 20;

  /** An attempt whose directory is on the disk. */
  interface Writer {
    /** Measures by how much its directory has grown. */
    long grownBytes() throws IOException;
  }

  private final File disk;
  private final long floorBytes;
  private final long leastBytesToBlame;
  private final Set<Writer> writers = ConcurrentHashMap.newKeySet();
  private @Nullable Writer blamed; // Guarded by this.
  private volatile long freeWhenMeasured = Long.MAX_VALUE;

  /** The floor lies above the free space at which the node stops taking jobs. */
  DiskFloor(Path workDir, ByteSize minFreeDisk) {
    disk = workDir.toFile();
    floorBytes = minFreeDisk.bytes() * 3 / 2;
    // A job that has written little is not to blame for a disk that something else has filled.
    leastBytesToBlame = Math.max(LEAST_BYTES_TO_BLAME, minFreeDisk.bytes() / 4);
  }

  long freeBytes() {
    return disk.getUsableSpace();
  }

  void add(Writer writer) {
    writers.add(writer);
  }

  /**
   * Call it once the directory is gone. Until then, no other attempt is blamed for the same
   * shortage.
   */
  void remove(Writer writer) {
    writers.remove(writer);
  }

  /** Returns whether the disk is low, and this attempt is the one to stop. */
  boolean blames(Writer writer, long freeBytes) throws IOException {
    if (freeBytes >= floorBytes) {
      freeWhenMeasured = Long.MAX_VALUE;
      return false;
    }
    return writer.equals(culprit());
  }

  private synchronized @Nullable Writer culprit() throws IOException {
    if (blamed != null && writers.contains(blamed)) {
      return blamed;
    }
    long free = freeBytes();
    // While the disk stays low, the directories are measured again only when it has sunk further.
    boolean hasSunk = blamed != null || freeWhenMeasured - free >= LEAST_BYTES_TO_BLAME;
    blamed = null;
    if (free < floorBytes && hasSunk) {
      freeWhenMeasured = free;
      long most = leastBytesToBlame;
      for (Writer writer : writers) {
        long grown = writer.grownBytes();
        blamed = grown > most ? writer : blamed;
        most = Math.max(most, grown);
      }
    }
    return blamed;
  }
}
