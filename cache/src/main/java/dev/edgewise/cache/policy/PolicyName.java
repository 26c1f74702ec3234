package dev.edgewise.cache.policy;

import java.util.Locale;
import java.util.Objects;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The caching policies. */
public enum PolicyName {
  /** Random marking; O(log K)-competitive in expectation, for K slots in all. */
  CAMUL,
  /** The same with LRU in place of marking; O(K)-competitive. */
  CAMUL_DET,
  /** Follows the cheaper of {@link #CAMUL} and {@link #FREQUENCY}, and keeps Camul's guarantee. */
  HEDGED,
  /** Fetches what recent counts say will pay for itself. No guarantee. */
  FREQUENCY,
  /** Each cache fetches every miss. */
  LRU,
  /** Like {@link #LRU}, but relays when another cache has the file. */
  LRU_RELAY,
  /** Stores nothing. */
  BYPASS;

  /** Returns the name that users type and see. */
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Takes a label in any letter case; an {@link IllegalArgumentException} lists the valid ones. */
  public static PolicyName named(String label) {
    for (PolicyName policy : values()) {
      if (policy.label().equalsIgnoreCase(label)) {
        return policy;
      }
    }
    String valid = Stream.of(values()).map(PolicyName::label).collect(Collectors.joining(", "));
    throw new IllegalArgumentException(
        "unknown policy '%s'; choose from %s".formatted(label, valid));
  }

  public <K> CachePolicy<K> create(Group group, RandomGenerator random) {
    Catalog<K> catalog = new Catalog<>();
    RequestCounts history = new RequestCounts(group);
    CachePolicy<K> rule =
        switch (this) {
          case CAMUL -> Camul.marking(group, catalog, history, random);
          case CAMUL_DET -> Camul.deterministic(group, catalog, history);
          case HEDGED ->
              new Hedged<>(
                  group,
                  catalog,
                  new FrequencyGated<>(group, catalog, history, random),
                  Camul.marking(group, catalog, history, random));
          case FREQUENCY -> new FrequencyGated<>(group, catalog, history, random);
          case LRU -> new Lru<>(group, catalog, false);
          case LRU_RELAY -> new Lru<>(group, catalog, true);
          case BYPASS -> (cache, key) -> new Decision<>(null, Decision.Service.BYPASS, null);
        };
    boolean counts = this != LRU && this != LRU_RELAY && this != BYPASS;
    int caches = group.caches();
    // A request is counted and looked up once, however many policies then look at it.
    return (cache, key) -> {
      Objects.checkIndex(cache, caches);
      if (!counts) {
        return rule.request(cache, catalog.open(key));
      }
      history.prefetch(cache, key);
      K stored = catalog.open(key);
      history.count(cache, key);
      return rule.request(cache, stored);
    };
  }
}
