package dev.edgewise.node.content;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.cache.policy.PolicyName;
import dev.edgewise.cache.store.ObjectId;
import dev.edgewise.node.calls.ContentQuery;
import dev.edgewise.node.execution.LocalLauncher;
import dev.edgewise.node.execution.Workspaces;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The node's files and cache, put together, as clients and other nodes use them. On the node's
 * loop.
 */
public final class Content implements AutoCloseable {

  /** Does something with an object, on a transfer thread. */
  public interface Reader {
    void read(Reading reading) throws IOException;

    /** Returns whether it may be given another reading in place of one that failed. */
    default boolean canStartOver() {
      return true;
    }
  }

  private final String self;
  private final Context context;
  private final OriginClient origins = new OriginClient(new Proxies(System.getenv()));
  private final Shelves shelves;
  private final LocalCache local;
  private final SitePolicy policy;
  private final Directory directory;
  private final StoredObjects objects;
  private final ReadThrough cache;
  private final Freight freight;
  private final Workspaces workspaces;

  // Apart, so that none can wait for another: slow clients, slow origins, outputs, other nodes.
  private final Transfers clients;
  private final Transfers staging;
  private final Transfers collecting;
  private final Transfers serving;

  /** Blocks, to try out the account that commands run as. */
  public Content(Surroundings around, Shelves shelves, LocalLauncher.Settings execution) {
    context = around.context();
    self = around.self().name();
    this.shelves = shelves;
    Traffic traffic = shelves.traffic();
    clients = new Transfers(context, "transfers for clients", 16, 256);
    staging = new Transfers(context, "jobs that are getting inputs", 8, 10_000);
    collecting = new Transfers(context, "objects that are being copied", 4, 1_024);
    serving = new Transfers(context, "chunks that other nodes wait for", 4, 32);
    local = new LocalCache(shelves.chunks(), traffic, shelves.space()::spareForCache);
    policy = new SitePolicy(around, PolicyName.named(shelves.config().cache().policy()));
    directory = new Directory(around, shelves.chunks(), traffic);
    Neighbours neighbours = new Neighbours(around, policy, directory, local, traffic);
    objects =
        new StoredObjects(
            self,
            shelves,
            neighbours,
            () ->
                Transfers.await(
                    context, () -> Future.succeededFuture(Freight.inUse(around.core().get()))));
    cache =
        new ReadThrough(
            new ChunkRequests.Parts(self, local, neighbours, traffic),
            new Redirects(origins, around.self().origins(), Moment::now),
            objects);
    workspaces = new Workspaces(execution, objects::keep);
    InputFiles inputs = new InputFiles(cache, workspaces, staging, shelves.space());
    freight = new Freight(around, directory, cache, objects, inputs, collecting);
  }

  public Shelves shelves() {
    return shelves;
  }

  public Freight freight() {
    return freight;
  }

  public Workspaces workspaces() {
    return workspaces;
  }

  public void start(Consumer<ContentQuery.Holdings> board) {
    directory.publishTo(board);
    freight.expireNowAndThen();
  }

  /** Takes an entry from the site's board. */
  public void learn(ContentQuery.Holdings entry) {
    directory.learn(entry);
  }

  /** Reads a URL for a client. */
  public Future<?> read(Source.Url url, boolean revalidate, Reader reader) {
    return clients.submit(
        () -> {
          cache.read(url, revalidate, reader);
          return true;
        });
  }

  /** Reads an upload or an output for a client. */
  public Future<?> read(Source.Stored object, Reader reader) {
    return clients.submit(
        () -> {
          objects.read(object, reader);
          return true;
        });
  }

  /** Makes room, has the writer fill a file, and stores that durably. */
  public Future<ObjectId> upload(String tenant, long size, Function<Path, Future<?>> writer) {
    return clients.submit(
        () -> objects.store(tenant, size, file -> await(() -> writer.apply(file))));
  }

  /** Blocks a transfer thread until a step on the loop is done. */
  public void await(Supplier<Future<?>> step) {
    Transfers.await(context, () -> step.get().map(true));
  }

  public Future<?> answer(ContentQuery<?> query) {
    if (query instanceof ContentQuery.Decide decide) {
      return Future.succeededFuture(policy.decide(decide));
    } else if (query instanceof ContentQuery.ReadChunk read) {
      return Future.fromCompletionStage(local.settled(read.chunk()), context)
          .compose(
              settled ->
                  serving.submit(
                      () ->
                          local
                              .read(read.chunk(), read.version())
                              .map(
                                  chunk ->
                                      Version.onAnotherClock(
                                          chunk, Moment.now(), Moment.sentBy(self)))))
          .map(held -> held.orElseThrow(() -> new EdgewiseException(404, "no such chunk")));
    } else if (query instanceof ContentQuery.KeepChunk keep) {
      return serving.submit(
          () ->
              local.keep(
                  keep.id(),
                  Version.onAnotherClock(keep.chunk(), Moment.sentTo(self), Moment.now()),
                  keep.advice()));
    } else if (query instanceof ContentQuery.ReadObject read) {
      return serving.submit(() -> objects.readOwn(read.object(), read.index()));
    }
    return directory.learn(((ContentQuery.Share) query).holdings())
        ? Future.succeededFuture(true)
        : Future.failedFuture(new EdgewiseException(503, "the sender is not known here yet"));
  }

  @Override
  public void close() {
    Stream.of(clients, staging, collecting, serving).forEach(Transfers::close);
    origins.close();
  }
}
