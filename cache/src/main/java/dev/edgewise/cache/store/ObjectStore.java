package dev.edgewise.cache.store;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The objects that exist nowhere else, in files named {@code TENANT/SHA256}. One is synced before
 * it counts as stored, and stays while it is in use or was used in the last ten minutes.
 *
 * <p>Any thread may call it. Methods that declare an {@link IOException} block, and no others do.
 */
public final class ObjectStore {
  private static final Duration GRACE = Duration.ofMinutes(10);
  private static final int MAX_OBJECTS = 100_000;

  /** How much it keeps, for how long, and how much of the disk it leaves free. */
  public record Limits(long bytes, Duration age, long freeDiskBytes) {}

  private record Entry(long size, Instant usedAt) {}

  private final Path directory;
  private final Limits limits;
  private final InstantSource clock;
  private final Object fileChanges = new Object();

  // Guarded by this, which is never held during I/O.
  private final Map<ObjectId, Entry> leastRecentFirst = new LinkedHashMap<>();
  private final Set<ObjectId> demoted = new LinkedHashSet<>();
  private long storedBytes;
  private long promisedBytes;

  /** Objects age by the clock, which also dates their files. A date in its future counts as now. */
  public ObjectStore(Path directory, Limits limits, InstantSource clock) throws IOException {
    this.directory = Files.createDirectories(directory);
    this.limits = limits;
    this.clock = clock;
    Instant now = clock.instant();
    for (Listing.Entry file : Listing.oldestFirst(directory, 2)) {
      Path name = directory.relativize(file.path());
      Optional<ObjectId> id = ObjectId.ofFile(name);
      if (id.isPresent()) {
        list(id.get(), new Entry(file.size(), Collections.min(List.of(file.modified(), now))));
      } else if (name.toString().endsWith(".part")) {
        Files.delete(file.path());
      }
    }
  }

  /** Returns its size if it is here, and counts that as a use. */
  public synchronized OptionalLong use(ObjectId id) {
    Entry entry = leastRecentFirst.get(id);
    if (entry == null) {
      return OptionalLong.empty();
    }
    list(id, new Entry(entry.size(), clock.instant()));
    return OptionalLong.of(entry.size());
  }

  /**
   * Has an object go first when room is short, with no period of grace, unless it is used again.
   */
  public synchronized void demote(ObjectId id) {
    if (leastRecentFirst.containsKey(id)) {
      demoted.add(id);
    }
  }

  /** Unlike {@link #use}, it keeps the object no longer. */
  public synchronized boolean contains(ObjectId id) {
    return leastRecentFirst.containsKey(id);
  }

  public synchronized long bytes() {
    return storedBytes;
  }

  public byte[] readChunk(ObjectId id, int index) throws IOException {
    try (SeekableByteChannel file = Files.newByteChannel(fileOf(id))) {
      long offset = (long) index * Chunk.BYTES;
      byte[] chunk = new byte[(int) Math.max(0, Math.min(Chunk.BYTES, file.size() - offset))];
      int count = Channels.newInputStream(file.position(offset)).readNBytes(chunk, 0, chunk.length);
      return count == chunk.length ? chunk : Arrays.copyOf(chunk, count);
    }
  }

  /**
   * Makes room for an object. The supplier of checksums in use may block, and is asked only if some
   * must go.
   */
  public Draft begin(long size, Supplier<Set<String>> inUse) throws IOException {
    if (size > limits.bytes()) {
      throw new NoRoomException("it is larger than all objects together may be", false);
    }
    if (!promise(size)) {
      Set<String> needed = inUse.get();
      while (!promise(size)) {
        if (!drop(() -> firstDemoted(needed).or(() -> oldest(GRACE, needed)))) {
          throw new NoRoomException("objects in use fill the limit, or the disk is full", true);
        }
      }
    }
    return new Draft(size);
  }

  /** Deletes what has not been used for the retention's age. */
  public void expire(Supplier<Set<String>> inUse) throws IOException {
    Duration age = Collections.max(List.of(limits.age(), GRACE));
    if (oldest(age, Set.of()).isPresent()) {
      Set<String> needed = inUse.get();
      while (drop(() -> oldest(age, needed))) {}
    }
  }

  public void remove(ObjectId id) throws IOException {
    synchronized (fileChanges) {
      unlist(id);
      Files.deleteIfExists(fileOf(id));
    }
  }

  private boolean promise(long size) throws IOException {
    long free = Files.getFileStore(directory).getUsableSpace() - limits.freeDiskBytes();
    synchronized (this) {
      boolean fits =
          promisedBytes + size <= Math.min(limits.bytes() - storedBytes, free)
              && leastRecentFirst.size() < MAX_OBJECTS;
      promisedBytes += fits ? size : 0;
      return fits;
    }
  }

  private boolean drop(Supplier<Optional<ObjectId>> choice) throws IOException {
    synchronized (fileChanges) {
      Optional<ObjectId> victim;
      synchronized (this) {
        victim = choice.get();
        victim.ifPresent(this::unlist);
      }
      if (victim.isPresent()) {
        Files.deleteIfExists(fileOf(victim.get()));
      }
      return victim.isPresent();
    }
  }

  private synchronized Optional<ObjectId> firstDemoted(Set<String> needed) {
    return demoted.stream().filter(id -> !needed.contains(id.sha256())).findFirst();
  }

  private synchronized Optional<ObjectId> oldest(Duration unusedFor, Set<String> needed) {
    Instant cutoff = clock.instant().minus(unusedFor);
    return leastRecentFirst.entrySet().stream()
        .filter(object -> !needed.contains(object.getKey().sha256()))
        .findFirst()
        .filter(object -> object.getValue().usedAt().isBefore(cutoff))
        .map(Map.Entry::getKey);
  }

  private synchronized void list(ObjectId id, Entry entry) {
    unlist(id);
    leastRecentFirst.put(id, entry);
    storedBytes += entry.size();
  }

  private synchronized void unlist(ObjectId id) {
    demoted.remove(id);
    Entry entry = leastRecentFirst.remove(id);
    storedBytes -= entry == null ? 0 : entry.size();
  }

  private Path fileOf(ObjectId id) {
    return directory.resolve(id.tenant()).resolve(id.sha256());
  }

  private static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }

  /** Room for one object, and a file to write it to. Close it once, stored or not. */
  public final class Draft implements Closeable {
    private final Path path = directory.resolve(UUID.randomUUID() + ".part");
    private final long size;
    private @Nullable MessageDigest written;
    private @Nullable String sha256;

    private Draft(long size) {
      this.size = size;
    }

    public Path path() {
      return path;
    }

    /**
     * Opens the file, and hashes it as it is written, which saves reading it again. Write it in no
     * other way then, and close the stream before storing it.
     */
    public OutputStream open() throws IOException {
      written = Sha256.start();
      sha256 = null;
      return new DigestOutputStream(Files.newOutputStream(path), written);
    }

    /** Returns the checksum of the file, which must be complete. */
    public String sha256() throws IOException {
      if (sha256 == null) {
        MessageDigest digest = written;
        if (digest == null) {
          digest = Sha256.ofFile(path);
        }
        sha256 = HexFormat.of().formatHex(digest.digest());
      }
      return sha256;
    }

    public ObjectId store(String tenant) throws IOException {
      ObjectId id = new ObjectId(tenant, sha256());
      if (Files.size(path) != size) {
        throw new IOException("its size changed while it was read");
      }
      Files.setLastModifiedTime(path, FileTime.from(clock.instant()));
      sync(path);
      Path tenantDirectory = Files.createDirectories(directory.resolve(tenant));
      synchronized (fileChanges) {
        Files.move(path, fileOf(id), StandardCopyOption.ATOMIC_MOVE);
        sync(tenantDirectory);
        sync(directory);
        list(id, new Entry(size, clock.instant()));
      }
      return id;
    }

    @Override
    public void close() throws IOException {
      synchronized (ObjectStore.this) {
        promisedBytes -= size;
      }
      Files.deleteIfExists(path);
    }
  }
}
