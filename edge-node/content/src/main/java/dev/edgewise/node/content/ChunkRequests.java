package dev.edgewise.node.content;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.cache.store.Chunk;
import dev.edgewise.cache.store.ChunkId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Serves one reader's requests for the chunks of one object, as the policy decides. It blocks. */
final class ChunkRequests {
  private static final int HOLDERS_TRIED = 3;

  /** A chunk, and who supplied it: null for the origin. */
  record Served(Chunk chunk, @Nullable String supplier) {}

  /** What all readers share. */
  record Parts(String self, LocalCache local, ChunkPeers neighbours, CacheStats stats) {}

  private final ContentSource source;
  private final String object;
  private final Origin origin;
  private final Parts parts;
  private final LocalCache local;
  private final CacheStats stats;

  /** Distrusts every cached copy, and so replaces them. */
  private final boolean afresh;

  /** Nodes that failed this reader, and are not waited for again. */
  private final Set<String> silent = ConcurrentHashMap.newKeySet();

  ChunkRequests(ContentSource source, Origin origin, Parts parts, boolean afresh) {
    this.source = source;
    this.object = source.key();
    this.origin = origin;
    this.parts = parts;
    this.local = parts.local();
    this.stats = parts.stats();
    this.afresh = afresh;
  }

  /**
   * Returns one chunk.
   *
   * @param version the one that it must be of; null if any will do
   * @param lastIndex how far the reader means to go on, so that one request can fetch that far
   */
  Served request(int index, @Nullable ObjectVersion version, int lastIndex) throws IOException {
    ChunkId id = new ChunkId(object, index);
    if (version != null && !version.storable()) {
      Served served = fromOrigin(id, version, () -> lastIndex);
      local.drop(id);
      stats.served(CacheStats.Service.BYPASS, served.chunk());
      return served;
    }
    ChunkPeers.Plan plan = parts.neighbours().plan(id, silent);
    boolean fetchingHere = plan.advice().fetch() && parts.self().equals(plan.advice().holder());
    try {
      if (!fetchingHere) {
        var unused = local.settled(id).join();
      }
      Served served = find(id, version, plan, lastIndex);
      stats.served(place(id, served, plan.advice()), served.chunk());
      return served;
    } finally {
      if (fetchingHere) {
        local.stopExpecting(id);
      }
    }
  }

  private Served find(
      ChunkId id, @Nullable ObjectVersion version, ChunkPeers.Plan plan, int lastIndex)
      throws IOException {
    if (afresh) {
      return fromOrigin(id, version, () -> lastIndex);
    }
    String identity = version == null ? null : version.identity();
    Optional<Chunk> held = local.read(id, identity);
    if (held.isPresent()) {
      return new Served(held.get(), parts.self());
    }
    ContentQuery.Rates rates = stats.rates();
    boolean otherSitesBeatOrigin =
        source instanceof ContentSource.Url && rates.otherSite().bulk() <= rates.origin().bulk();
    Set<String> near = new LinkedHashSet<>();
    List<String> lastResort = new ArrayList<>();
    if (plan.advice().holder() != null && !plan.advice().fetch()) {
      near.add(plan.advice().holder());
    }
    plan.holders()
        .forEach(
            holder ->
                (!holder.otherSite() || otherSitesBeatOrigin ? near : lastResort)
                    .add(holder.node()));
    try {
      return fromPeers(near, id, identity)
          .orElseGet(() -> fromOrigin(id, version, () -> endOfGap(id.index(), version, lastIndex)));
    } catch (EdgewiseException originFailed) {
      return fromPeers(lastResort, id, identity).orElseThrow(() -> originFailed);
    }
  }

  private Optional<Served> fromPeers(
      Collection<String> nodes, ChunkId id, @Nullable String identity) {
    List<String> worthAsking =
        nodes.stream()
            .filter(node -> !node.equals(parts.self()) && !silent.contains(node))
            .limit(HOLDERS_TRIED)
            .toList();
    for (String node : worthAsking) {
      try {
        return Optional.of(
            new Served(
                parts.neighbours().read(node, new ContentQuery.ReadChunk(id, identity)), node));
      } catch (EdgewiseException refusal) {
        stats.countFailure(CacheStats.Failure.PEER);
        if (refusal.status() != 404 && refusal.status() != 429) {
          silent.add(node);
        }
      }
    }
    return Optional.empty();
  }

  private Served fromOrigin(ChunkId id, @Nullable ObjectVersion version, IntSupplier lastWanted) {
    long start = System.nanoTime();
    Chunk chunk = origin.read(id.index(), version, lastWanted);
    if (source instanceof ContentSource.Url) {
      stats.timed(CacheStats.Route.ORIGIN, chunk, start);
    }
    return new Served(chunk, null);
  }

  /**
   * Returns how far to fetch: up to the next cached chunk, or further if the cached ones are
   * outdated.
   */
  private int endOfGap(int index, @Nullable ObjectVersion version, int lastIndex) {
    if (version == null || local.holds(new ChunkId(object, index))) {
      return lastIndex;
    }
    int end = index;
    while (end < lastIndex && !local.holds(new ChunkId(object, end + 1))) {
      end++;
    }
    return end;
  }

  /** Stores the chunk where the policy has placed it, and returns how the request counts. */
  private CacheStats.Service place(ChunkId id, Served served, ContentQuery.Advice advice)
      throws IOException {
    String holder = advice.holder();
    boolean wasHere = parts.self().equals(served.supplier());
    boolean belongsHere = parts.self().equals(holder);
    boolean storable = ObjectVersion.of(served.chunk()).storable();
    if (wasHere && belongsHere) {
      local.adopt(id, advice);
    } else if (belongsHere && storable) {
      if (local.keep(id, served.chunk(), advice)) {
        return CacheStats.Service.FETCH;
      }
    } else if (!wasHere) {
      // Whatever is here under that id is outdated.

      local.drop(id);
    }
    if (holder != null
        && !belongsHere
        && storable
        && (advice.fetch() || served.supplier() == null)
        && !silent.contains(holder)
        && parts.neighbours().push(id, served.chunk(), advice)
        && !wasHere) {
      return CacheStats.Service.FETCH;
    }
    return wasHere
        ? CacheStats.Service.HIT
        : served.supplier() == null ? CacheStats.Service.BYPASS : CacheStats.Service.RELAY;
  }
}
