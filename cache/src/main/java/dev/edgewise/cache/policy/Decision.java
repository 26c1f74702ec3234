package dev.edgewise.cache.policy;

import org.jspecify.annotations.Nullable;

/**
 * What to do about one request: first the fetch, if any, and then the service.
 *
 * @param source the cache that serves it; null for a bypass
 */
public record Decision<K>(@Nullable Fetch<K> fetch, Service service, @Nullable Integer source) {
  /** Where the bytes come from. */
  public enum Service {
    HIT,
    RELAY,
    BYPASS
  }

  /** Stores the requested file in a cache, in place of another unless a slot is empty. */
  public record Fetch<K>(int cache, @Nullable K evicted) {}
}
