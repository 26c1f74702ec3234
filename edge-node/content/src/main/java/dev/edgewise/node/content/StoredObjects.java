package dev.edgewise.node.content;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.internal.format.Streams;
import dev.edgewise.cache.store.Chunk;
import dev.edgewise.cache.store.NoRoomException;
import dev.edgewise.cache.store.ObjectId;
import dev.edgewise.cache.store.ObjectStore;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Uploads and outputs, here or at the node that stores them. It blocks unless it says otherwise.
 */
final class StoredObjects {
  /** Fills a new file with an object. */
  interface Writer {
    void write(OutputStream file) throws IOException;
  }

  private final String self;
  private final long limitBytes;
  private final ObjectStore store;
  private final Path directory;
  private final DiskSpace space;
  private final ObjectClock clock;
  private final ChunkPeers neighbours;
  private final Supplier<Set<String>> inUse;

  StoredObjects(
      String self, ContentStores stores, ChunkPeers neighbours, Supplier<Set<String>> inUse) {
    this.self = self;
    this.limitBytes = stores.settings().objectLimits().bytes();
    this.store = stores.objects();
    this.directory = stores.settings().objectDirectory();
    this.space = stores.space();
    this.clock = stores.clock();
    this.neighbours = neighbours;
    this.inUse = inUse;
  }

  /** Never blocks. Asking counts as a use, which keeps the object for a while. */
  OptionalLong size(ObjectId object) {
    return store.use(object);
  }

  /** Never blocks, and does not count as a use. */
  boolean contains(ObjectId object) {
    return store.contains(object);
  }

  long limitBytes() {
    return limitBytes;
  }

  /** Never blocks. */
  void demote(ObjectId object) {
    store.demote(object);
  }

  /** Makes room, has the writer fill a file, and stores that durably. */
  ObjectId store(String tenant, long size, Writer writer) throws IOException {
    return store(tenant, size, null, writer);
  }

  private ObjectId store(String tenant, long size, @Nullable String sha256, Writer writer)
      throws IOException {
    AtomicReference<File> partial = new AtomicReference<>();
    try (DiskSpace.Reservation room =
        space.open(directory, () -> partial.get() == null ? 0 : partial.get().length())) {
      // Room comes first from evicting cached chunks, and then from dropping old objects.
      var unused = size <= limitBytes && room.growTo(size);
      try (ObjectStore.Draft draft = store.begin(size, inUse)) {
        if (!room.growTo(size)) {
          throw new EdgewiseException(
              429, "there is no room for it: other transfers fill the disk");
        }
        partial.set(draft.path().toFile());
        try (OutputStream file = draft.open()) {
          writer.write(file);
        }
        if (sha256 != null) {
          OpenObject.check(draft.sha256(), sha256);
        }
        return draft.store(tenant);
      }
    }
  }

  void expire() throws IOException {
    store.expire(inUse);
    clock.save();
  }

  JobOutput keep(String tenant, String name, long size, InputStream content) throws IOException {
    try {
      return new JobOutput(
          name, store(tenant, size, file -> Streams.copy(content, file)).sha256(), size);
    } catch (NoRoomException full) {
      throw TransferPool.noRoom(full);
    }
  }

  Chunk readOwn(ObjectId object, int index) throws IOException {
    long size =
        size(object)
            .orElseThrow(
                () ->
                    new EdgewiseException(
                        404,
                        "%s has no object %s; it was never uploaded there, or has been dropped"
                            .formatted(self, object.sha256())));
    return ObjectVersion.checksummed(object.sha256(), size, null, null)
        .label(store.readChunk(object, index));
  }

  Origin originOf(ContentSource.Stored source) {
    return neighbours.originOf(source);
  }

  /** Reads it past the cache. A damaged one is dropped, so that uploading it again mends it. */
  void read(ContentSource.Stored source, Content.Reader reader) throws IOException {
    boolean own = source.node().equals(self);
    Origin remote = originOf(source);
    Chunk first = own ? readOwn(source.object(), 0) : remote.read(0, null, () -> 0);
    try {
      reader.read(
          new OpenObject(
              ObjectVersion.of(first),
              source.sha256(),
              (index, version, lastIndex) ->
                  index == 0
                      ? first
                      : own
                          ? readOwn(source.object(), index)
                          : remote.read(index, version, () -> lastIndex)));
    } catch (ChangedException damaged) {
      if (own) {
        store.remove(source.object());
      }
      throw new EdgewiseException(
          502, "the object is damaged on " + source.node() + "'s disk: " + damaged.getMessage());
    }
  }

  /** Makes this node store an object that another does. */
  void copyHere(ContentSource.Stored source) throws IOException {
    if (size(source.object()).isEmpty()) {
      read(
          source,
          reading ->
              store(
                  source.object().tenant(),
                  reading.version().length(),
                  source.sha256(),
                  // Unchecked here, since storing hashes it anyway.
                  file -> reading.copy(0, reading.version().length(), file::write)));
    }
  }
}
