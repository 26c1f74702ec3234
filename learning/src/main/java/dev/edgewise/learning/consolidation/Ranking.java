package dev.edgewise.learning.consolidation;

import java.util.Comparator;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Orders VMs, hosts or levels by a key, the least first. Ties keep the order given. */
final class Ranking {
  private Ranking() {}

  static int[] first(IntStream indices, IntToDoubleFunction key, int most) {
    return indices
        .boxed()
        .sorted(Comparator.comparingDouble(key::applyAsDouble))
        .limit(most)
        .mapToInt(Integer::intValue)
        .toArray();
  }

  static int[] all(IntStream indices, IntToDoubleFunction key) {
    return first(indices, key, Integer.MAX_VALUE);
  }

  /** There must be an index. */
  static int least(IntStream indices, IntToDoubleFunction key) {
    return first(indices, key, 1)[0];
  }
}
