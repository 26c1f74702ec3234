package dev.edgewise.node.content;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.internal.format.WebAddress;
import dev.edgewise.cache.store.Chunk;
import dev.edgewise.cache.store.ObjectId;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.support.Calls;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Wires the node's stored objects and its cache together, and serves them to clients and other
 * nodes. Call it on the node's loop unless a method says that it blocks.
 */
public final class Content implements AutoCloseable {

  /** Does something with an object, on a transfer thread. */
  public interface Reader {
    void read(OpenObject reading) throws IOException;

    /** Returns whether it may be given another reading in place of one that failed. */
    default boolean canStartOver() {
      return true;
    }
  }

  private static final long FIRST_EXPIRY_MICROS = 60_000_000;
  private static final long EXPIRY_MICROS = 600_000_000;

  private final String self;
  private final Peers peers;
  private final Loop loop;
  private final Context context;
  private final LoopCalls onLoop;
  private final OriginClient origins = new OriginClient(new Proxies(System.getenv()));
  private final ContentStores stores;
  private final LocalCache local;
  private final SitePolicy policy;
  private final CacheDirectory directory;
  private final StoredObjects objects;
  private final ReadThrough cache;
  private Supplier<Set<String>> inUse = Set::of;

  // Separate pools, so that slow clients, slow origins, outputs and peers do not hold each other
  // up.
  private final TransferPool clients;
  private final TransferPool staging;
  private final TransferPool collecting;
  private final TransferPool serving;

  /** The context is the loop's. */
  public Content(Peers peers, Calls calls, Loop loop, Context context, ContentStores stores) {
    this.peers = peers;
    this.loop = loop;
    this.context = context;
    this.onLoop = new LoopCalls(context);
    this.self = peers.self().name();
    this.stores = stores;
    CacheStats stats = stores.stats();
    clients = new TransferPool(context, "transfers for clients", 16, 256);
    staging = new TransferPool(context, "jobs that are getting inputs", 8, 10_000);
    collecting = new TransferPool(context, "objects that are being copied", 4, 1_024);
    serving = new TransferPool(context, "chunks that other nodes wait for", 4, 32);
    local = new LocalCache(stores.chunks(), stats, stores.space()::spareForCache);
    policy = new SitePolicy(peers, loop, stores.settings().policy());
    directory = new CacheDirectory(peers, calls, loop, stores.chunks(), stats);
    ChunkPeers neighbours = new ChunkPeers(peers, calls, onLoop, policy, directory, local, stats);
    objects = new StoredObjects(self, stores, neighbours, () -> onLoop.read(() -> inUse.get()));
    OriginAccess access =
        new OriginAccess(
            self,
            peers.self().origins(),
            stores.settings().credentials(),
            this::isGuardedElsewhere);
    cache =
        new ReadThrough(
            new ChunkRequests.Parts(self, local, neighbours, stats),
            new Redirects(origins, access, ClockReading::now),
            objects);
    calls.serveAtOnce(ContentQuery.Decide.class, policy::decide);
    calls.serveAtOnce(ContentQuery.Share.class, this::learnFromOtherSite);
    calls.serve(ContentQuery.ReadChunk.class, this::readChunk);
    calls.serve(ContentQuery.KeepChunk.class, this::keepChunk);
    calls.serve(
        ContentQuery.ReadObject.class,
        read -> serving.submit(() -> objects.readOwn(read.object(), read.index())));
  }

  /** Returns the core's port, which puts inputs into these directories. */
  public JobFiles jobFiles(InputDirectories directories) {
    InputFiles inputs = new InputFiles(cache, directories, staging, stores.space());
    InputLocations locations = new InputLocations(peers, directory, cache, objects);
    return new JobFileTransfers(peers, loop, locations, objects, inputs, collecting);
  }

  /**
   * Stores an attempt's output. It blocks, and a retryable refusal means that there is no room yet.
   */
  public JobOutput keepOutput(String tenant, String name, long size, InputStream content)
      throws IOException {
    return objects.keep(tenant, name, size, content);
  }

  /** The supplier gives the digests of the objects that must not be dropped. */
  public void start(Consumer<ContentQuery.Holdings> board, Supplier<Set<String>> objectsInUse) {
    inUse = objectsInUse;
    directory.publishTo(board);
    // The first expiry waits, as the core is still reading which outputs its waiting jobs need.
    loop.after(FIRST_EXPIRY_MICROS, this::expireNowAndThen);
  }

  private void expireNowAndThen() {
    loop.after(EXPIRY_MICROS, this::expireNowAndThen);
    collecting.run(objects::expire);
  }

  /** Takes an entry from the site's board. */
  public void learn(ContentQuery.Holdings entry) {
    directory.learn(entry);
  }

  /** Reads a URL for a client. */
  public Future<?> read(ContentSource.Url url, boolean revalidate, Reader reader) {
    return clients.run(() -> cache.read(url, revalidate, reader));
  }

  /** Reads an upload or an output for a client. */
  public Future<?> read(ContentSource.Stored object, Reader reader) {
    return clients.run(() -> objects.read(object, reader));
  }

  /** Makes room, asks on the loop for batches until one is empty, and stores them durably. */
  public Future<ObjectId> upload(String tenant, long size, Supplier<Future<List<Buffer>>> batches) {
    return clients.submit(() -> objects.store(tenant, size, file -> write(batches, file)));
  }

  private void write(Supplier<Future<List<Buffer>>> batches, OutputStream file) throws IOException {
    List<Buffer> batch;
    do {
      batch = onLoop.await(batches);
      for (Buffer piece : batch) {
        file.write(piece.getBytes());
      }
    } while (!batch.isEmpty());
  }

  /** Blocks a transfer thread until a step on the loop is done. */
  public void await(Supplier<Future<?>> step) {
    onLoop.await(() -> step.get().map(true));
  }

  /** Returns whether any peer, up or down, has credentials for the URL. It blocks. */
  private boolean isGuardedElsewhere(WebAddress url) {
    return onLoop.read(
        () -> peers.all().stream().anyMatch(peer -> peer.profile().origins().isGuarded(url)));
  }

  private Future<Chunk> readChunk(ContentQuery.ReadChunk read) {
    return Future.fromCompletionStage(local.settled(read.chunk()), context)
        .compose(
            settled ->
                serving.submit(
                    () ->
                        local
                            .read(read.chunk(), read.version())
                            .map(
                                chunk ->
                                    ObjectVersion.onAnotherClock(
                                        chunk, ClockReading.now(), ClockReading.sentBy(self)))))
        .map(held -> held.orElseThrow(() -> new EdgewiseException(404, "no such chunk")));
  }

  private Future<Boolean> keepChunk(ContentQuery.KeepChunk keep) {
    return serving.submit(
        () ->
            local.keep(
                keep.id(),
                ObjectVersion.onAnotherClock(
                    keep.chunk(), ClockReading.sentTo(self), ClockReading.now()),
                keep.advice()));
  }

  private boolean learnFromOtherSite(ContentQuery.Share share) {
    if (!directory.learn(share.holdings())) {
      throw new EdgewiseException(503, "the sender is not known here yet");
    }
    return true;
  }

  @Override
  public void close() {
    Stream.of(clients, staging, collecting, serving).forEach(TransferPool::close);
    origins.close();
  }
}
