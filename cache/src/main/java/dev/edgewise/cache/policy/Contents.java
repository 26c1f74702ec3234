package dev.edgewise.cache.policy;

import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Which caches hold which files under one policy: a layer of the {@link Catalog}. */
final class Contents<K> {
  private final Catalog<K> catalog;
  private final Holders.Layer layer;
  private final int[] free;

  Contents(Group group, Catalog<K> catalog, Holders.Layer layer) {
    this.catalog = catalog;
    this.layer = layer;
    this.free = group.slots().stream().mapToInt(each -> each).toArray();
  }

  int copies(K key) {
    return catalog.holders(key).count(layer);
  }

  void forEachHolder(K key, IntConsumer action) {
    catalog.holders(key).forEach(layer, action);
  }

  boolean holds(int cache, K key) {
    return catalog.holders(key).contains(layer, cache);
  }

  boolean hasEmptySlot(int cache) {
    return free[cache] > 0;
  }

  Decision.Fetch<K> fetch(int cache, K key, @Nullable K evicted) {
    if (evicted == null) {
      free[cache]--;
    } else {
      catalog.include(layer, cache, evicted, false);
    }
    catalog.include(layer, cache, key, true);
    return new Decision.Fetch<>(cache, evicted);
  }

  /** Serves a request in the cheapest way, after its fetch. */
  Decision<K> serve(int cache, K key, Decision.@Nullable Fetch<K> fetch) {
    Holders<K> holders = catalog.holders(key);
    if (holders.contains(layer, cache)) {
      return new Decision<>(fetch, Decision.Service.HIT, cache);
    }
    int source = holders.anyFrom(layer, cache);
    return source == Holders.NONE
        ? new Decision<>(fetch, Decision.Service.BYPASS, null)
        : new Decision<>(fetch, Decision.Service.RELAY, source);
  }
}
