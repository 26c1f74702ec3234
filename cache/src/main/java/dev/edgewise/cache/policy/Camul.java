package dev.edgewise.cache.policy;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Our construction in the style of Camul: rent by relaying or bypassing, then buy by paging. */
final class Camul<K> implements CachePolicy<K> {
  /*
   * A file is demanded at a cache once relays there could have paid for THETA fetches, and demanded
   * anywhere once bypasses could have. The optimum pays a constant share of that for each demand,
   * so what is left is paging. One pager per cache and one root pager over all K slots say which
   * demands to remember; their ratio, O(log K) for marking and O(K) for LRU, is ours.
   *
   * The pagers never delete a copy. A copy is pinned while both remember its local demand, and a file
   * is wanted while the root remembers any demand for it. A fetch takes a spare slot: an empty one,
   * or an unpinned copy of a file that is unwanted or has another copy.
   *
   * The argument holds whichever spare or unpinned copy goes. We take the oldest, with a second
   * chance for one that has been used, since keeping an exact order would touch far more memory.
   * It also assumes exact counts, which RequestCounts gives until it forgets or hash codes collide.
   */

  static final int THETA = 4;

  private final int requestsPerGlobalDemand;
  private final int requestsPerLocalDemand;
  private final Contents<K> contents;
  private final Catalog<K> catalog;
  private final RequestCounts history;
  private final Pager<Copy<K>> root;
  private final List<Pager<K>> pagers;
  private final Set<Copy<K>> pinned = new HashSet<>();
  private final Map<K, Integer> demandsInRoot = new HashMap<>();
  private final List<Recency<K>> unpinned;
  private final List<Recency<K>> spare;
  private final Recency<Integer> cachesWithRoom = new Recency<>();

  private Camul(
      Group group,
      Catalog<K> catalog,
      RequestCounts history,
      Pager<Copy<K>> root,
      IntFunction<Pager<K>> pagerOfSize) {
    Costs costs = group.costs();
    this.requestsPerGlobalDemand =
        (int) ((THETA * costs.fetch() + costs.bypass() - 1) / costs.bypass());
    this.requestsPerLocalDemand =
        (int) ((THETA * costs.fetch() + costs.relay() - 1) / costs.relay());
    this.catalog = catalog;
    this.history = history;
    this.contents = new Contents<>(group, catalog, Holders.Layer.CAMUL);
    this.root = root;
    this.pagers = group.slots().stream().map(pagerOfSize::apply).toList();
    this.unpinned = Recency.forEachCache(group);
    this.spare = Recency.forEachCache(group);
    IntStream.range(0, group.caches()).forEach(cachesWithRoom::use);
  }

  static <K> Camul<K> marking(
      Group group, Catalog<K> catalog, RequestCounts history, RandomGenerator random) {
    return new Camul<K>(
        group,
        catalog,
        history,
        new MarkingPager<>(group.totalSlots(), random),
        size -> new MarkingPager<>(size, random));
  }

  static <K> Camul<K> deterministic(Group group, Catalog<K> catalog, RequestCounts history) {
    return new Camul<K>(
        group,
        catalog,
        history,
        Pager.leastRecentlyUsed(group.totalSlots()),
        Pager::leastRecentlyUsed);
  }

  Contents<K> contents() {
    return contents;
  }

  @Override
  public Decision<K> request(int cache, K key) {
    Decision.Fetch<K> fetch = null;
    if (history.totalHere() % requestsPerLocalDemand == 0) {
      history.representAt(cache);
      fetch = demandAt(new Copy<>(cache, key));
    } else if (history.totalAnywhere() % requestsPerGlobalDemand == 0) {
      fetch = demandAnywhere(new Copy<>(history.representative(), key), cache);
    }
    Decision<K> decision = contents.serve(cache, key, fetch);
    if (decision.source() != null && fetch == null) {
      catalog.holders(key).include(Holders.Layer.USED, decision.source(), true);
    }
    return decision;
  }

  private Decision.@Nullable Fetch<K> demandAt(Copy<K> copy) {
    int cache = copy.cache();
    touchRoot(copy);
    K forgotten = pagers.get(cache).touch(copy.key()).evicted();
    if (forgotten != null) {
      unpin(new Copy<>(cache, forgotten));
    }
    pinned.add(copy);
    if (contents.holds(cache, copy.key())) {
      classify(cache, copy.key());
      return null;
    }
    // The cache's pager holds this file and every pinned one, so some copy is unpinned.
    return fetch(
        cache, copy.key(), hasRoom(cache) ? spareCopy(cache) : victim(cache, unpinned.get(cache)));
  }

  private Decision.@Nullable Fetch<K> demandAnywhere(Copy<K> representative, int asked) {
    touchRoot(representative);
    if (contents.copies(representative.key()) > 0) {
      return null;
    }
    // Were no slot spare, K copies and this file would need K + 1 entries in the root.
    int cache = hasRoom(asked) ? asked : cachesWithRoom.oldest();
    return fetch(cache, representative.key(), spareCopy(cache));
  }

  private void touchRoot(Copy<K> copy) {
    Pager.Touch<Copy<K>> touch = root.touch(copy);
    if (touch.entered()) {
      demandsInRoot.merge(copy.key(), 1, Integer::sum);
      classifyIfFew(copy.key());
    }
    Copy<K> forgotten = touch.evicted();
    if (forgotten != null) {
      demandsInRoot.computeIfPresent(
          forgotten.key(), (same, count) -> count == 1 ? null : count - 1);
      unpin(forgotten);
      classifyIfFew(forgotten.key());
    }
  }

  private void unpin(Copy<K> copy) {
    if (pinned.remove(copy)) {
      classify(copy.cache(), copy.key());
    }
  }

  private Decision.Fetch<K> fetch(int cache, K key, @Nullable K evicted) {
    Decision.Fetch<K> fetch = contents.fetch(cache, key, evicted);
    if (evicted != null) {
      classify(cache, evicted);
      classifyIfFew(evicted);
    }
    classify(cache, key);
    classifyIfFew(key);
    return fetch;
  }

  private boolean hasRoom(int cache) {
    return contents.hasEmptySlot(cache) || spare.get(cache).size() > 0;
  }

  private @Nullable K spareCopy(int cache) {
    return contents.hasEmptySlot(cache) ? null : victim(cache, spare.get(cache));
  }

  // Each turn of the loop undoes one request's mark, so it is O(1) on average.
  private K victim(int cache, Recency<K> candidates) {
    K oldest = candidates.oldest();
    while (catalog.holders(oldest).contains(Holders.Layer.USED, cache)) {
      catalog.include(Holders.Layer.USED, cache, oldest, false);
      candidates.use(oldest);
      oldest = candidates.oldest();
    }
    return oldest;
  }

  // Among three copies or more, only a pin can change whether one is spare. So this is O(1).
  private void classifyIfFew(K key) {
    if (contents.copies(key) <= 2) {
      contents.forEachHolder(key, cache -> classify(cache, key));
    }
  }

  private void classify(int cache, K key) {
    boolean loose = contents.holds(cache, key) && !pinned.contains(new Copy<>(cache, key));
    unpinned.get(cache).include(key, loose);
    spare
        .get(cache)
        .include(key, loose && (contents.copies(key) > 1 || !demandsInRoot.containsKey(key)));
    cachesWithRoom.include(cache, hasRoom(cache));
  }
}
