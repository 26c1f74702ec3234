package dev.edgewise.cache.policy;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/** What is known of recent keys. It forgets the least recently used, to keep memory bounded. */
final class Tally<T, V> {
  private static final int ENTRIES_PER_SLOT = 32;
  private static final int LEAST_ENTRIES = 65_536;

  private final Map<T, V> leastRecentFirst = new LinkedHashMap<>(16, 0.75f, true);
  private final long capacity;

  Tally(Group group) {
    capacity = Math.max(LEAST_ENTRIES, (long) ENTRIES_PER_SLOT * group.totalSlots());
  }

  V of(T key, Supplier<V> fresh) {
    V value = leastRecentFirst.computeIfAbsent(key, absent -> fresh.get());
    if (leastRecentFirst.size() > capacity) {
      leastRecentFirst.remove(leastRecentFirst.keySet().iterator().next());
    }
    return value;
  }
}
