package dev.edgewise.node.drivers;

import dev.edgewise.api.ByteSize;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps some of the disk free. When it runs low, this picks the attempt that has written most as
 * the one to stop. All calls may block.
 */
final class FreeDiskGuard {
  private static final long LEAST_BYTES_TO_BLAME = 1 << 20;

  /** An attempt whose directory is on the disk. */
  interface Writer {
    /** Measures by how much its directory has grown. */
    long grownBytes() throws IOException;
  }

  private final File disk;
  private final long leastFreeBytes;
  private final long leastBytesToBlame;
  private final Set<Writer> writers = ConcurrentHashMap.newKeySet();
  private @Nullable Writer blamed; // Guarded by this.
  private volatile long freeWhenMeasured = Long.MAX_VALUE;

  /** It acts at one and a half times {@code minFreeDisk}, before the node would refuse jobs. */
  FreeDiskGuard(Path workDir, ByteSize minFreeDisk) {
    disk = workDir.toFile();
    leastFreeBytes = minFreeDisk.bytes() * 3 / 2;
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
    if (freeBytes >= leastFreeBytes) {
      freeWhenMeasured = Long.MAX_VALUE;
      return false;
    }
    return writer.equals(writerToStop());
  }

  private synchronized @Nullable Writer writerToStop() throws IOException {
    if (blamed != null && writers.contains(blamed)) {
      return blamed;
    }
    long free = freeBytes();
    // While the disk stays low, the directories are measured again only if it has filled further.
    boolean hasLessRoom = blamed != null || freeWhenMeasured - free >= LEAST_BYTES_TO_BLAME;
    blamed = null;
    if (free < leastFreeBytes && hasLessRoom) {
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
