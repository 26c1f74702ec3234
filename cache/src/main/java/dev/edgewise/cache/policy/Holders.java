package dev.edgewise.cache.policy;

import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** One file's sets of caches, one for each {@link Layer}, in a single small object. */
final class Holders<K> {
  /** What a set of caches stands for. */
  enum Layer {
    /** The copies of the policy that the caller sees, unless it is one of the next two. */
    REAL,
    FREQUENCY,
    CAMUL,
    /** Camul's copies that have served a request since they were last considered for eviction. */
    USED
  }

  static final int NONE = -1;

  private final K key;

  // One bit for each of the first 64 caches. The few groups that have more pay for a map.
  private long real;
  private long frequency;
  private long camul;
  private long used;
  private @Nullable Map<Layer, Set<Integer>> further;

  Holders(K key) {
    this.key = key;
  }

  K key() {
    return key;
  }

  boolean contains(Layer layer, int cache) {
    return cache < Long.SIZE ? (bits(layer) & 1L << cache) != 0 : further(layer).contains(cache);
  }

  int count(Layer layer) {
    return Long.bitCount(bits(layer)) + further(layer).size();
  }

  boolean isEmpty() {
    return (real | frequency | camul | used) == 0 && (further == null || further.isEmpty());
  }

  /** Returns a member, or NONE. Looking round the ring from the asker spreads the relays. */
  int anyFrom(Layer layer, int cache) {
    long bits = bits(layer);
    if (bits != 0) {
      return (cache + Long.numberOfTrailingZeros(Long.rotateRight(bits, cache))) % Long.SIZE;
    }
    return further(layer).isEmpty() ? NONE : further(layer).iterator().next();
  }

  void forEach(Layer layer, IntConsumer action) {
    for (long left = bits(layer); left != 0; left &= left - 1) {
      action.accept(Long.numberOfTrailingZeros(left));
    }
    further(layer).forEach(action::accept);
  }

  void include(Layer layer, int cache, boolean included) {
    if (cache < Long.SIZE) {
      long bits = included ? bits(layer) | 1L << cache : bits(layer) & ~(1L << cache);
      switch (layer) {
        case REAL -> real = bits;
        case FREQUENCY -> frequency = bits;
        case CAMUL -> camul = bits;
        case USED -> used = bits;
      }
    } else if (included) {
      further = further == null ? new EnumMap<>(Layer.class) : further;
      further.computeIfAbsent(layer, none -> new LinkedHashSet<>(2)).add(cache);
    } else if (further != null) {
      further.computeIfPresent(
          layer, (same, caches) -> caches.remove(cache) && caches.isEmpty() ? null : caches);
    }
  }

  private long bits(Layer layer) {
    if (layer == Layer.REAL) {
      return real;
    }
    return layer == Layer.FREQUENCY ? frequency : layer == Layer.CAMUL ? camul : used;
  }

  private Set<Integer> further(Layer layer) {
    return further == null ? Set.of() : further.getOrDefault(layer, Set.of());
  }
}
