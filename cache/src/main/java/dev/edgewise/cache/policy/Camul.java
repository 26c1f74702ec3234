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
   * Two departures: counters are forgotten past a limit (see Tally), and a spare copy's age runs
   * from its last use or from when it became spare, whichever is later.
   */

  static final int THETA = 4;

  private static final class FileCount<K> {
    int requests;

    /** The copy that stands for the file in the root pager. */
    Copy<K> representative;

    FileCount(Copy<K> first) {
      representative = first;
    }
  }

  private static final class LocalCount {
    int requests;
  }

  private final long requestsPerGlobalDemand;
  private final long requestsPerLocalDemand;
  private final Contents<K> contents;
  private final Tally<K, FileCount<K>> fileCounts;
  private final Tally<Copy<K>, LocalCount> localCounts;
  private final Pager<Copy<K>> root;
  private final List<Pager<K>> pagers;
  private final Set<Copy<K>> pinned = new HashSet<>();
  private final Map<K, Integer> demandsInRoot = new HashMap<>();
  private final List<Recency<K>> unpinned;
  private final List<Recency<K>> spare;
  private final Recency<Integer> cachesWithRoom = new Recency<>();

  private Camul(Group group, Pager<Copy<K>> root, IntFunction<Pager<K>> pagerOfSize) {
    Costs costs = group.costs();
    this.requestsPerGlobalDemand = (THETA * costs.fetch() + costs.bypass() - 1) / costs.bypass();
    this.requestsPerLocalDemand = (THETA * costs.fetch() + costs.relay() - 1) / costs.relay();
    this.contents = new Contents<>(group);
    this.fileCounts = new Tally<>(group);
    this.localCounts = new Tally<>(group);
    this.root = root;
    this.pagers = group.slots().stream().map(pagerOfSize::apply).toList();
    this.unpinned = Recency.forEachCache(group);
    this.spare = Recency.forEachCache(group);
    IntStream.range(0, group.caches()).forEach(cachesWithRoom::use);
  }

  static <K> Camul<K> marking(Group group, RandomGenerator random) {
    return new Camul<K>(
        group,
        new MarkingPager<>(group.totalSlots(), random),
        size -> new MarkingPager<>(size, random));
  }

  static <K> Camul<K> deterministic(Group group) {
    return new Camul<K>(
        group, Pager.leastRecentlyUsed(group.totalSlots()), Pager::leastRecentlyUsed);
  }

  @Override
  public Decision<K> request(int cache, K key) {
    Copy<K> here = new Copy<>(cache, key);
    FileCount<K> file = fileCounts.of(key, () -> new FileCount<>(here));
    LocalCount local = localCounts.of(here, LocalCount::new);
    file.requests = (int) ((file.requests + 1) % requestsPerGlobalDemand);
    local.requests = (int) ((local.requests + 1) % requestsPerLocalDemand);

    Decision.Fetch<K> fetch = null;
    if (local.requests == 0) {
      file.representative = here;
      fetch = demandAt(here);
    } else if (file.requests == 0) {
      fetch = demandAnywhere(file.representative, cache);
    }
    Decision<K> decision = contents.serve(cache, key, fetch);
    if (decision.source() != null) {
      unpinned.get(decision.source()).useIfPresent(key);
      spare.get(decision.source()).useIfPresent(key);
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
        cache, copy.key(), hasRoom(cache) ? spareCopy(cache) : unpinned.get(cache).oldest());
  }

  private Decision.@Nullable Fetch<K> demandAnywhere(Copy<K> representative, int asked) {
    touchRoot(representative);
    if (!contents.holders(representative.key()).isEmpty()) {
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
    return contents.hasEmptySlot(cache) ? null : spare.get(cache).oldest();
  }

  // Among three copies or more, only a pin can change whether one is spare. So this is O(1).
  private void classifyIfFew(K key) {
    Set<Integer> holders = contents.holders(key);
    if (holders.size() <= 2) {
      holders.forEach(cache -> classify(cache, key));
    }
  }

  private void classify(int cache, K key) {
    Set<Integer> holders = contents.holders(key);
    boolean loose = holders.contains(cache) && !pinned.contains(new Copy<>(cache, key));
    unpinned.get(cache).include(key, loose);
    spare.get(cache).include(key, loose && (holders.size() > 1 || !demandsInRoot.containsKey(key)));
    cachesWithRoom.include(cache, hasRoom(cache));
  }
}
