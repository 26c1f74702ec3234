package dev.edgewise.cache.policy;

import static java.util.Objects.requireNonNull;

import java.util.List;

/** Each cache fetches what it misses and evicts what was used least recently, relays included. */
final class Lru<K> implements CachePolicy<K> {
  private final Contents<K> contents;
  private final List<Recency<K>> uses;
  private final boolean relays;

  Lru(Group group, Catalog<K> catalog, boolean relays) {
    this.contents = new Contents<>(group, catalog, Holders.Layer.REAL);
    this.uses = Recency.forEachCache(group);
    this.relays = relays;
  }

  @Override
  public Decision<K> request(int cache, K key) {
    boolean available = relays ? contents.copies(key) > 0 : contents.holds(cache, key);
    Decision<K> decision =
        contents.serve(
            cache,
            key,
            available
                ? null
                : contents.fetch(
                    cache,
                    key,
                    contents.hasEmptySlot(cache) ? null : uses.get(cache).removeOldest()));
    uses.get(requireNonNull(decision.source())).use(key);
    return decision;
  }
}
