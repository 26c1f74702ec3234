package dev.edgewise.cache.policy;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The files that are held, in the real caches or in a simulated policy. Policies that run side by
 * side share one lookup.
 */
final class Catalog<K> {
  private final Map<K, Holders<K>> files = new HashMap<>();
  private @Nullable Holders<K> requested;

  /**
   * Looks up the file of a new request. Returns the instance of its key that is stored already, if
   * any, so that equal keys are kept once and later questions need no lookup.
   */
  K open(K key) {
    requested = lookUp(key);
    return requested.key();
  }

  @SuppressWarnings("ReferenceEquality") // A shortcut only: an equal key finds the same holders.
  Holders<K> holders(K key) {
    return requested != null && requested.key() == key ? requested : lookUp(key);
  }

  void include(Holders.Layer layer, int cache, K key, boolean included) {
    Holders<K> holders = requested != null && requested.key().equals(key) ? requested : lookUp(key);
    boolean listed = !holders.isEmpty();
    holders.include(layer, cache, included);
    if (holders.isEmpty()) {
      files.remove(key);
    } else if (!listed) {
      files.put(holders.key(), holders);
    }
  }

  private Holders<K> lookUp(K key) {
    Holders<K> known = files.get(key);
    return known != null ? known : new Holders<>(key);
  }
}
