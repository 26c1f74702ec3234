package dev.edgewise.node.content;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.edgewise.cache.store.Chunk;
import dev.edgewise.cache.store.ChunkId;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.support.Calls;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The site's policy, the directory and other nodes, as blocking calls for transfer threads. */
final class ChunkPeers {
  /** Kept low, since job traffic shares the link and would queue behind the chunks. */
  private static final int CHUNKS_UNDER_WAY_PER_NODE = 2;

  /** What the policy wants done about a chunk, and who else holds some of its object. */
  record Plan(ContentQuery.Advice advice, List<CacheDirectory.Holder> holders) {}

  private final Peers peers;
  private final Calls calls;
  private final LoopCalls onLoop;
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
      LoopCalls onLoop,
      SitePolicy policy,
      CacheDirectory directory,
      LocalCache local,
      CacheStats stats) {
    this.peers = peers;
    this.calls = calls;
    this.onLoop = onLoop;
    this.policy = policy;
    this.directory = directory;
    this.local = local;
    this.stats = stats;
  }

  /**
   * Asks the owner of the site's policy what to do about a chunk. If it is to be fetched here,
   * other readers wait for that from now on.
   *
   * @param silent the nodes not to ask; an owner that does not answer is added
   */
  Plan plan(ChunkId id, Set<String> silent) {
    return onLoop.await(
        () ->
            advice(id, silent)
                .map(
                    advice -> {
                      // On the loop, so that no other node's request for it can come first.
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
    return ask(node, query).get();
  }

  /** Returns the origin of an object that another node stores. */
  Origin originOf(ContentSource.Stored source) {
    return new NodeOrigin(
        new NodeOrigin.Requests() {
          private volatile @Nullable Boolean inThisSite;

          @Override
          public Supplier<Chunk> ask(int index) {
            return ChunkPeers.this.ask(
                source.node(), new ContentQuery.ReadObject(source.object(), index));
          }

          @Override
          public Optional<Supplier<Chunk>> askEarly(int index) {
            if (inThisSite == null) {
              inThisSite = onLoop.read(() -> routeTo(source.node()) == CacheStats.Route.SITE);
            }
            Semaphore permits = permitsByNode.get(source.node());
            // Between sites the link is the bottleneck, so asking early would only delay job
            // traffic.
            return inThisSite && !permits.hasQueuedThreads() && permits.tryAcquire()
                ? Optional.of(
                    send(
                        source.node(),
                        new ContentQuery.ReadObject(source.object(), index),
                        permits))
                : Optional.empty();
          }
        });
  }

  private Supplier<Chunk> ask(String node, ContentQuery<Chunk> query) {
    Semaphore permits = permitsByNode.get(node);
    try {
      permits.acquire();
    } catch (InterruptedException e) {
      throw TransferPool.stopping();
    }
    return send(node, query, permits);
  }

  /**
   * Takes over a permit, and releases it when the answer comes, whether or not anybody waits for
   * it.
   */
  private Supplier<Chunk> send(String node, ContentQuery<Chunk> query, Semaphore permits) {
    ClockReading askedAt = ClockReading.now();
    long start = System.nanoTime();
    CompletableFuture<Chunk> answer =
        onLoop.start(
            () ->
                calls
                    .ask(node, query)
                    .onSuccess(chunk -> stats.timed(routeTo(node), chunk, start)));
    var unused = answer.whenComplete((chunk, failure) -> permits.release());
    return () ->
        ObjectVersion.onAnotherClock(
            LoopCalls.resultOf(answer), ClockReading.sentBy(node), askedAt);
  }

  /** On the loop. */
  private CacheStats.Route routeTo(String node) {
    return peers.profileOf(node).filter(peers::isInOtherSite).isPresent()
        ? CacheStats.Route.OTHER_SITE
        : CacheStats.Route.SITE;
  }

  /** Returns whether the advice's holder has stored it. */
  boolean push(ChunkId id, Chunk chunk, ContentQuery.Advice advice) {
    String holder = requireNonNull(advice.holder());
    Chunk sent =
        ObjectVersion.onAnotherClock(chunk, ClockReading.now(), ClockReading.sentTo(holder));
    return onLoop.await(
        () -> calls.ask(holder, new ContentQuery.KeepChunk(id, sent, advice)).otherwise(false));
  }
}
