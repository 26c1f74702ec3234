package dev.edgewise.cache.policy;

import org.jspecify.annotations.Nullable;

/** A classic paging algorithm, used for bookkeeping only. */
interface Pager<T> {
  /** What a touch did: whether the item is new to the pager, and what made room for it. */
  record Touch<T>(boolean entered, @Nullable T evicted) {}

  Touch<T> touch(T item);

  static <T> Pager<T> leastRecentlyUsed(int capacity) {
    Recency<T> items = new Recency<>();
    return item -> {
      int before = items.size();
      items.use(item);
      return new Touch<>(
          items.size() > before, items.size() > capacity ? items.removeOldest() : null);
    };
  }
}
