package dev.edgewise.node.content;

import dev.edgewise.cache.store.Chunk;
import dev.edgewise.cache.store.ChunkStore;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * Reserves room for inputs, uploads and outputs before they are written, so that two transfers
 * never count on the same free bytes. Cached chunks give way to them. For any thread, and it
 * blocks.
 */
final class DiskSpace {
  private final ChunkStore chunks;
  private final File cacheDirectory;
  private final String cacheDisk;
  private final long keptFreeBytes;
  private final Set<Reservation> reservations = new HashSet<>(); // Guarded by this.

  DiskSpace(ChunkStore chunks, Path cacheDirectory, long keptFreeBytes) throws IOException {
    this.chunks = chunks;
    this.cacheDirectory = cacheDirectory.toFile();
    this.cacheDisk = Files.getFileStore(cacheDirectory).name();
    this.keptFreeBytes = keptFreeBytes;
  }

  /** Returns how much the cache may still store. */
  long spareForCache() {
    return unreserved(cacheDirectory, cacheDisk);
  }

  /**
   * Starts an empty reservation on a directory's disk. The bytes that have been written are
   * deducted from it, since the disk's free space shows them.
   */
  Reservation open(Path directory, LongSupplier writtenBytes) throws IOException {
    Reservation reservation =
        new Reservation(directory.toFile(), Files.getFileStore(directory).name(), writtenBytes);
    synchronized (this) {
      reservations.add(reservation);
    }
    return reservation;
  }

  private synchronized long unreserved(File directory, String disk) {
    // Reservations are read first, so a write between the two reads counts twice and is not missed.
    long reserved =
        reservations.stream()
            .filter(reservation -> reservation.disk.equals(disk))
            .mapToLong(Reservation::unwritten)
            .sum();
    return directory.getUsableSpace() - keptFreeBytes - reserved;
  }

  /** Room for one transfer. */
  final class Reservation implements AutoCloseable {
    private final File directory;
    private final String disk;
    private final LongSupplier writtenBytes;
    private long bytes; // Guarded by the DiskSpace.

    private Reservation(File directory, String disk, LongSupplier writtenBytes) {
      this.directory = directory;
      this.disk = disk;
      this.writtenBytes = writtenBytes;
    }

    /** Returns the most that the disk could ever hold. */
    long capacity() {
      return directory.getTotalSpace() - keptFreeBytes;
    }

    /** Makes it this large in all, written bytes included, and returns whether there was room. */
    boolean growTo(long total) throws IOException {
      synchronized (DiskSpace.this) {
        if (total <= bytes) {
          return true;
        }
        long missing = total - bytes - unreserved(directory, disk);
        if (missing > 0 && disk.equals(cacheDisk) && missing <= chunks.bytes()) {
          chunks.evict(missing);
          missing = total - bytes - unreserved(directory, disk);
        }
        if (missing <= 0) {
          bytes = total;
        }
        return missing <= 0;
      }
    }

    /**
     * Like {@link #growTo}, but on failure it also ends the reservation and empties its files,
     * before any other transfer can ask. So when several fill the disk together, the rest can go
     * on.
     */
    boolean growOrGiveBack(long total, Closeable files) throws IOException {
      synchronized (DiskSpace.this) {
        if (growTo(total) && isStillThere()) {
          return true;
        }
        close();
        files.close();
        return false;
      }
    }

    /** Running jobs reserve nothing, so they may have taken reserved room and more. */
    private boolean isStillThere() {
      return directory.getUsableSpace() - keptFreeBytes / 2 >= Math.min(unwritten(), Chunk.BYTES);
    }

    private long unwritten() {
      return Math.max(0, bytes - writtenBytes.getAsLong());
    }

    @Override
    public void close() {
      synchronized (DiskSpace.this) {
        reservations.remove(this);
      }
    }
  }
}
