package dev.edgewise.cache.policy;

import org.jspecify.annotations.Nullable;

/** A file at one cache. */
record Copy<K>(int cache, K key) {
  // The default would give neighbouring numeric keys at neighbouring caches the same hash.
  @Override
  public int hashCode() {
    return key.hashCode() + cache * 0x9E3779B9;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Copy<?> copy && cache == copy.cache && key.equals(copy.key);
  }
}
