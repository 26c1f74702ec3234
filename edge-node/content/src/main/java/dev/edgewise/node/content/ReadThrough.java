package dev.edgewise.node.content;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.edgewise.cache.store.Chunk;
import dev.edgewise.cache.store.ChunkId;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** Reads objects through the cache: settles which version is current, then serves its chunks. */
final class ReadThrough {
  private static final int VERSIONS_REMEMBERED = 10_000;

  /** The origin of an object that is being read, and how many are reading it. */
  private record Shared(Origin origin, AtomicInteger readers, Object firstContact) {}

  private final ChunkRequests.Parts parts;
  private final Redirects redirects;
  private final StoredObjects objects;
  private final Map<ContentSource, Shared> beingRead = new HashMap<>(); // Guarded by this.
  private final Cache<String, ObjectVersion> versions =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(VERSIONS_REMEMBERED).build();

  /**
   * Objects whose last reading failed, perhaps from a bad cached copy. The next goes to the origin.
   */
  private final Cache<String, Boolean> suspect =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(VERSIONS_REMEMBERED).build();

  ReadThrough(ChunkRequests.Parts parts, Redirects redirects, StoredObjects objects) {
    this.parts = parts;
    this.redirects = redirects;
    this.objects = objects;
  }

  /** Returns its length if that is known here, or else zero. Never blocks. */
  long knownLength(ContentSource asked) {
    ContentSource source = asked.asReadBy(redirects.access().allowed());
    ObjectVersion version = versions.getIfPresent(source.key());
    return source instanceof ContentSource.Stored stored
        ? objects.size(stored.object()).orElse(version == null ? 0 : version.length())
        : version == null ? 0 : Math.max(0, version.length());
  }

  /** Blocks. If the object turns out to have changed, a reader that can starts over, once. */
  void read(ContentSource asked, boolean revalidate, Content.Reader reader) throws IOException {
    ContentSource source =
        asked instanceof ContentSource.Url url ? asStored(redirects.access().admit(url)) : asked;
    if (source instanceof ContentSource.Stored stored && stored.node().equals(parts.self())) {
      objects.read(stored, reader);
      return;
    }
    try {
      readOnce(source, suspect.asMap().remove(source.key()) != null, revalidate, reader);
    } catch (ChangedException perhapsAnOldCopy) {
      if (!reader.canStartOver()) {
        throw perhapsAnOldCopy;
      }
      suspect.invalidate(source.key());
      readOnce(source, true, revalidate, reader);
    }
  }

  /** Earlier releases stored the copy of a signed URL under the whole URL. */
  private ContentSource asStored(ContentSource.Url url) {
    if (!url.guarded()) {
      ContentSource whole = new ContentSource.Url(url.url(), url.sha256(), null);
      // Readers with the same key get the same source, so that they share a transfer.
      if (whole.key().equals(url.key()) || parts.local().holds(new ChunkId(whole.key(), 0))) {
        return whole;
      }
    }
    return url;
  }

  private void readOnce(
      ContentSource source, boolean afresh, boolean revalidate, Content.Reader reader)
      throws IOException {
    Shared shared = join(source);
    try {
      OpenObject reading = open(source, shared, afresh, revalidate);
      try {
        reader.read(reading);
      } finally {
        if (!reading.version().joinable()) {
          shared.origin().release(reading.version());
        }
      }
    } catch (ChangedException e) {
      versions.invalidate(source.key());
      suspect.put(source.key(), true);
      throw e;
    } finally {
      leave(source, shared);
    }
  }

  private OpenObject open(ContentSource source, Shared shared, boolean afresh, boolean revalidate)
      throws IOException {
    ChunkRequests requests = new ChunkRequests(source, shared.origin(), parts, afresh);
    ChunkRequests.Served first = null;
    ObjectVersion version;
    // One at a time, so that many readers cause only one request to the origin.
    synchronized (shared.firstContact()) {
      version = afresh ? null : versions.getIfPresent(source.key());
      // A version that is not joinable has a single chunk, so any copy of that chunk will do.
      if (version == null || !version.joinable()) {
        first = requests.request(0, null, Integer.MAX_VALUE);
        ObjectVersion found = ObjectVersion.of(first.chunk());
        if (version == null || !version.identity().equals(found.identity())) {
          version = remember(source, found);
        }
      }
    }
    boolean justHeard = first != null && first.supplier() == null;
    if (!justHeard
        && source.sha256() == null
        && (revalidate || !version.freshness().holdsAt(redirects.clock().get()))) {
      version = remember(source, shared.origin().revalidate(version));
    }
    Chunk known =
        first != null && ObjectVersion.of(first.chunk()).identity().equals(version.identity())
            ? first.chunk()
            : null;
    return new OpenObject(
        version,
        source.sha256(),
        (index, pinned, lastIndex) ->
            index == 0 && known != null
                ? known
                : requests.request(index, pinned, lastIndex).chunk());
  }

  private ObjectVersion remember(ContentSource source, ObjectVersion version) {
    versions.asMap().compute(source.key(), (key, earlier) -> version.storable() ? version : null);
    return version;
  }

  private synchronized Shared join(ContentSource source) {
    Shared shared =
        beingRead.computeIfAbsent(
            source,
            absent ->
                new Shared(
                    source instanceof ContentSource.Url url
                        ? new HttpOrigin(url, redirects, Thread::sleep)
                        : objects.originOf((ContentSource.Stored) source),
                    new AtomicInteger(),
                    new Object()));
    shared.readers().incrementAndGet();
    return shared;
  }

  private void leave(ContentSource source, Shared shared) {
    synchronized (this) {
      if (shared.readers().decrementAndGet() > 0) {
        return;
      }
      beingRead.remove(source);
    }
    shared.origin().close();
  }
}
