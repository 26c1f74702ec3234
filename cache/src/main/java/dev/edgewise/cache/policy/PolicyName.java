package dev.edgewise.cache.policy;

import java.util.Locale;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The caching policies. */
public enum PolicyName {
  /** Random marking; O(log K)-competitive in expectation, for K slots in all. */
  CAMUL,
  /** The same with LRU in place of marking; O(K)-competitive. */
  CAMUL_DET,
  /** Follows the cheaper of {@link #CAMUL} and {@link #FREQUENCY}, and keeps Camul's order. */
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
    return Stream.of(values())
        .filter(each -> each.label().equalsIgnoreCase(label))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "unknown policy '%s'; choose from %s"
                        .formatted(
                            label,
                            Stream.of(values())
                                .map(PolicyName::label)
                                .collect(Collectors.joining(", ")))));
  }

  public <K> CachePolicy<K> create(Group group, RandomGenerator random) {
    return switch (this) {
      case CAMUL -> Camul.marking(group, random);
      case CAMUL_DET -> Camul.deterministic(group);
      case HEDGED ->
          new Hedged<>(group, new FrequencyGated<>(group, random), Camul.marking(group, random));
      case FREQUENCY -> new FrequencyGated<>(group, random);
      case LRU -> new Lru<>(group, false);
      case LRU_RELAY -> new Lru<>(group, true);
      case BYPASS -> (cache, key) -> new Decision<>(null, Decision.Service.BYPASS, null);
    };
  }
}
