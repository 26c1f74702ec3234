package dev.edgewise.cache.policy;

import java.util.List;

/** Simulates two policies, and makes the real caches follow the one that has cost less. */
final class Hedged<K> implements CachePolicy<K> {
  /*
   * A copy that the leader holds is fetched only when a request would use it, in place of one that
   * the leader does not hold. So following costs at most the leader's own cost plus K fetches. The
   * lead changes when the leader has cost a quarter and K fetches more than the other, so changes
   * thin out geometrically, and the total stays within a constant factor of the cheaper policy.
   */

  private static final int MARGIN_DIVISOR = 4;

  private final class Shadow {
    final CachePolicy<K> policy;
    final Contents<K> itsContents;

    /** The real copies that this adviser does not hold. */
    final List<Recency<K>> unneeded;

    long cost;

    Shadow(Group group, CachePolicy<K> policy, Contents<K> itsContents) {
      this.policy = policy;
      this.itsContents = itsContents;
      this.unneeded = Recency.forEachCache(group);
    }

    Decision<K> advise(int cache, K key) {
      Decision<K> advice = policy.request(cache, key);
      cost += costs.of(advice);
      if (advice.fetch() != null) {
        compare(advice.fetch(), key);
      }
      return advice;
    }

    void compare(Decision.Fetch<K> change, K key) {
      compare(change.cache(), key);
      if (change.evicted() != null) {
        compare(change.cache(), change.evicted());
      }
    }

    private void compare(int cache, K key) {
      unneeded
          .get(cache)
          .include(key, contents.holds(cache, key) && !itsContents.holds(cache, key));
    }
  }

  private final Costs costs;
  private final long costOfChanging;
  private final Contents<K> contents;
  private Shadow leader;
  private Shadow rival;

  Hedged(Group group, Catalog<K> catalog, FrequencyGated<K> first, Camul<K> second) {
    this.costs = group.costs();
    this.costOfChanging = group.totalSlots() * costs.fetch();
    this.contents = new Contents<>(group, catalog, Holders.Layer.REAL);
    this.leader = new Shadow(group, first, first.contents());
    this.rival = new Shadow(group, second, second.contents());
  }

  @Override
  public Decision<K> request(int cache, K key) {
    if (leader.cost > rival.cost + rival.cost / MARGIN_DIVISOR + costOfChanging) {
      Shadow overtaken = leader;
      leader = rival;
      rival = overtaken;
    }
    rival.advise(cache, key);
    Integer source = leader.advise(cache, key).source();
    boolean servedWorse =
        source != null
            && (source == cache ? !contents.holds(cache, key) : contents.copies(key) == 0);
    return contents.serve(cache, key, source != null && servedWorse ? follow(source, key) : null);
  }

  private Decision.Fetch<K> follow(int cache, K key) {
    Decision.Fetch<K> fetch =
        contents.fetch(
            cache, key, contents.hasEmptySlot(cache) ? null : leader.unneeded.get(cache).oldest());
    leader.compare(fetch, key);
    rival.compare(fetch, key);
    return fetch;
  }
}
