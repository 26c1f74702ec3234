package dev.edgewise.cache.policy;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which caches hold which files. */
final class Contents<K> {
  private final Map<K, Set<Integer>> holders = new HashMap<>();
  private final int[] free;

  Contents(Group group) {
    free = group.slots().stream().mapToInt(each -> each).toArray();
  }

  Set<Integer> holders(K key) {
    return holders.getOrDefault(key, Set.of());
  }

  boolean holds(int cache, K key) {
    return holders(key).contains(cache);
  }

  boolean hasEmptySlot(int cache) {
    return free[cache] > 0;
  }

  Decision.Fetch<K> fetch(int cache, K key, @Nullable K evicted) {
    if (evicted == null) {
      free[cache]--;
    } else {
      holders.computeIfPresent(
          evicted, (same, caches) -> caches.remove(cache) && caches.isEmpty() ? null : caches);
    }
    holders.computeIfAbsent(key, none -> new LinkedHashSet<>(2)).add(cache);
    return new Decision.Fetch<>(cache, evicted);
  }

  /** Serves a request in the cheapest way, after its fetch. */
  Decision<K> serve(int cache, K key, Decision.@Nullable Fetch<K> fetch) {
    Set<Integer> caches = holders(key);
    if (caches.contains(cache)) {
      return new Decision<>(fetch, Decision.Service.HIT, cache);
    }
    return caches.isEmpty()
        ? new Decision<>(fetch, Decision.Service.BYPASS, null)
        : new Decision<>(fetch, Decision.Service.RELAY, caches.iterator().next());
  }
}
