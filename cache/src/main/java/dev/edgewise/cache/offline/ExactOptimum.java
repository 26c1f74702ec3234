package dev.edgewise.cache.offline;

import dev.edgewise.cache.policy.Costs;
import dev.edgewise.cache.policy.Group;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** The least cost of a short sequence, by dynamic programming over the contents of all caches. */
public final class ExactOptimum {
  private static final double MAX_STATES = 1e5;
  private static final double MAX_STEPS = 5e7;

  private ExactOptimum() {}

  /** Returns nothing if the instance is too large. */
  public static OptionalLong of(Group group, Requests requests) {
    if (!isSmall(group, requests)) {
      return OptionalLong.empty();
    }
    // A state has one bit for each cache and file. Fetching a file before its request gains
    // nothing.
    Map<Long, Long> cheapest = Map.of(0L, 0L);
    for (int request = 0; request < requests.size(); request++) {
      Map<Long, Long> next = new HashMap<>();
      for (Map.Entry<Long, Long> state : cheapest.entrySet()) {
        step(group, requests, request, state.getKey(), state.getValue(), next);
      }
      cheapest = next;
    }
    return OptionalLong.of(Collections.min(cheapest.values()));
  }

  private static void step(
      Group group, Requests requests, int request, long state, long cost, Map<Long, Long> next) {
    Costs costs = group.costs();
    int files = requests.fileCount();
    int file = requests.file(request);
    long here = 1L << (requests.cache(request) * files + file);
    boolean anywhere =
        IntStream.range(0, group.caches())
            .anyMatch(cache -> (state >> (cache * files + file) & 1) == 1);
    next.merge(
        state,
        cost + ((state & here) != 0 ? 0 : anywhere ? costs.relay() : costs.bypass()),
        Math::min);
    for (int cache = 0; cache < group.caches(); cache++) {
      long copy = 1L << (cache * files + file);
      long held = state & (((1L << files) - 1) << (cache * files));
      if ((state & copy) != 0) {
        continue;
      }
      long total = cost + costs.fetch() + (((state | copy) & here) != 0 ? 0 : costs.relay());
      if (Long.bitCount(held) < group.slots().get(cache)) {
        next.merge(state | copy, total, Math::min);
        continue;
      }
      for (long rest = held; rest != 0; rest &= rest - 1) {
        next.merge((state | copy) & ~Long.lowestOneBit(rest), total, Math::min);
      }
    }
  }

  private static boolean isSmall(Group group, Requests requests) {
    int files = requests.fileCount();
    if ((long) files * group.caches() >= Long.SIZE) {
      return false;
    }
    double states = 1;
    long moves = 1;
    for (int slots : group.slots()) {
      double subsets = 0;
      double ofSize = 1;
      for (int size = 0; size <= Math.min(slots, files); size++) {
        subsets += ofSize;
        ofSize = ofSize * (files - size) / (size + 1);
      }
      states *= subsets;
      moves += slots < files ? slots : 1;
    }
    return states <= MAX_STATES && states * (double) moves * requests.size() <= MAX_STEPS;
  }
}
