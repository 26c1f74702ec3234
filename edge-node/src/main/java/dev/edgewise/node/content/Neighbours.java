package dev.edgewise.node.content;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.edgewise.cache.store.Chunk;
import dev.edgewise.cache.store.ChunkId;
import dev.edgewise.node.calls.ContentQuery;
import io.vertx.core.Future;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;

/** The site's policy, the directory and other nodes, as blocking calls for transfer threads. */
final class Neighbours {
  /** Chunks share a link with jobs, which would wait behind more. */
  private static final int CHUNKS_UNDER_WAY_PER_NODE = 2;

  /** What the policy wants done about a chunk, and who else holds some of its object. */
  record Plan(ContentQuery.Advice advice, List<Directory.Holder> holders) {}

  private final Surroundings around;
  private final SitePolicy policy;
  private final Directory directory;
  private final LocalCache local;
  private final Traffic traffic;
  private final LoadingCache<String, Semaphore> lanes =
      Caffeine.newBuilder()
          .weakValues()
          .build(node -> new Semaphore(CHUNKS_UNDER_WAY_PER_NODE, true));

  Neighbours(
      Surroundings around,
      SitePolicy policy,
      Directory directory,
      LocalCache local,
      Traffic traffic) {
    this.around = around;
    this.policy = policy;
    this.directory = directory;
    this.local = local;
    this.traffic = traffic;
  }

  /**
   * If the chunk is to be fetched here, it is expected from now on. An owner that does not answer
   * is added to the silent nodes, and none of those is asked.
   */
  Plan plan(ChunkId id, Set<String> silent) {
    return Transfers.await(
        around.context(),
        () ->
            advice(id, silent)
                .map(
                    advice -> {
                      // On the loop, so before any node that got its advice later can ask for it.
                      if (advice.fetch() && around.isSelf(advice.holder())) {
                        local.expect(id);
                      }
                      return new Plan(advice, directory.holders(id.object()));
                    }));
  }

  private Future<ContentQuery.Advice> advice(ChunkId id, Set<String> silent) {
    return policy
        .owner()
        .filter(owner -> !silent.contains(owner))
        .map(
            owner ->
                around
                    .calls()
                    .ask(owner, new ContentQuery.Decide(around.self().name(), id, traffic.costs()))
                    .onFailure(
                        failure -> {
                          silent.add(owner);
                          traffic.suffered(Traffic.Setback.OWNER);
                        })
                    .otherwise(ContentQuery.Advice.NONE))
        .orElseGet(() -> Future.succeededFuture(ContentQuery.Advice.NONE));
  }

  Chunk read(String node, ContentQuery<Chunk> query) {
    Moment askedAt = Moment.now();
    return Version.onAnotherClock(transfer(node, query), Moment.sentBy(node), askedAt);
  }

  private Chunk transfer(String node, ContentQuery<Chunk> query) {
    Semaphore lane = lanes.get(node);
    try {
      lane.acquire();
    } catch (InterruptedException e) {
      throw Transfers.stopping();
    }
    try {
      long start = System.nanoTime();
      return Transfers.await(
          around.context(),
          () ->
              around
                  .calls()
                  .ask(node, query)
                  .onSuccess(
                      chunk ->
                          traffic.timed(
                              around.named(node).filter(around::isAbroad).isPresent()
                                  ? Traffic.Leg.ABROAD
                                  : Traffic.Leg.SITE,
                              chunk,
                              start)));
    } finally {
      lane.release();
    }
  }

  /** Returns whether the advice's holder has stored it. */
  boolean push(ChunkId id, Chunk chunk, ContentQuery.Advice advice) {
    String holder = requireNonNull(advice.holder());
    Chunk sent = Version.onAnotherClock(chunk, Moment.now(), Moment.sentTo(holder));
    return Transfers.await(
        around.context(),
        () ->
            around
                .calls()
                .ask(holder, new ContentQuery.KeepChunk(id, sent, advice))
                .otherwise(false));
  }
}
