package dev.edgewise.node.content;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.edgewise.cache.store.Chunk;
import dev.edgewise.cache.store.ChunkId;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.support.Calls;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;

/** The site's policy, the directory and other nodes, as blocking calls for transfer threads. */
final class ChunkPeers {
  /** Kept low, since job traffic shares the link and would queue behind the chunks. */
  private static final int CHUNKS_UNDER_WAY_PER_NODE = 2;

  /** What the policy wants done about a chunk, and who else holds some of its object. */
  record Plan(ContentQuery.Advice advice, List<CacheDirectory.Holder> holders) {}

  private final Peers peers;
  private final Calls calls;
  private final Context context;
  private final SitePolicy policy;
  private final CacheDirectory directory;
  private final LocalCache local;
  private final CacheStats stats;
  private final LoadingCache<String, Semaphore> permitsByNode =
      Caffeine.newBuilder()
          .weakValues()
          .build(node -> new Semaphore(CHUNKS_UNDER_WAY_PER_NODE, true));

  ChunkPeers(
      Peers peers,
      Calls calls,
      Context context,
      SitePolicy policy,
      CacheDirectory directory,
      LocalCache local,
      CacheStats stats) {
    this.peers = peers;
    this.calls = calls;
    this.context = context;
    this.policy = policy;
    this.directory = directory;
    this.local = local;
    this.stats = stats;
  }

  /**
   * If the chunk is to be fetched here, it is expected from now on. An owner that does not answer
   * is added to the silent nodes, and none of those is asked.
   */
  Plan plan(ChunkId id, Set<String> silent) {
    return TransferPool.await(
        context,
        () ->
            advice(id, silent)
                .map(
                    advice -> {
                      // Done on the loop, so that it is expected before any other node can ask for
                      // it.
                      if (advice.fetch() && peers.self().name().equals(advice.holder())) {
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
                calls
                    .ask(owner, new ContentQuery.Decide(peers.self().name(), id, stats.costs()))
                    .onFailure(
                        failure -> {
                          silent.add(owner);
                          stats.countFailure(CacheStats.Failure.OWNER);
                        })
                    .otherwise(ContentQuery.Advice.NONE))
        .orElseGet(() -> Future.succeededFuture(ContentQuery.Advice.NONE));
  }

  Chunk read(String node, ContentQuery<Chunk> query) {
    ClockReading askedAt = ClockReading.now();
    return ObjectVersion.onAnotherClock(transfer(node, query), ClockReading.sentBy(node), askedAt);
  }

  private Chunk transfer(String node, ContentQuery<Chunk> query) {
    Semaphore permits = permitsByNode.get(node);
    try {
      permits.acquire();
    } catch (InterruptedException e) {
      throw TransferPool.stopping();
    }
    try {
      long start = System.nanoTime();
      return TransferPool.await(
          context,
          () ->
              calls
                  .ask(node, query)
                  .onSuccess(
                      chunk ->
                          stats.timed(
                              peers.profileOf(node).filter(peers::isInOtherSite).isPresent()
                                  ? CacheStats.Route.OTHER_SITE
                                  : CacheStats.Route.SITE,
                              chunk,
                              start)));
    } finally {
      permits.release();
    }
  }

  /** Returns whether the advice's holder has stored it. */
  boolean push(ChunkId id, Chunk chunk, ContentQuery.Advice advice) {
    String holder = requireNonNull(advice.holder());
    Chunk sent =
        ObjectVersion.onAnotherClock(chunk, ClockReading.now(), ClockReading.sentTo(holder));
    return TransferPool.await(
        context,
        () -> calls.ask(holder, new ContentQuery.KeepChunk(id, sent, advice)).otherwise(false));
  }
}
