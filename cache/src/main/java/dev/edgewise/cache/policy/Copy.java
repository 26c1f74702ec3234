package dev.edgewise.cache.policy;

import org.jspecify.annotations.Nullable;

/** A file at one cache. */
record Copy<K>(int cache, K key) {
  // The default would give neighbouring numeric keys at neighbouring caches the same hash.
  static int hash(int cache, int hashOfKey) {
    return hashOfKey + cache * 0x9E3779B9;
  }

  @Override
  public int hashCode() {
    return hash(cache, key.hashCode());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Copy<?> copy && cache == copy.cache && key.equals(copy.key);
  }
}
