package dev.edgewise.cache.policy;

import java.util.Collections;
import java.util.List;

/**
 * The caches that one policy rules, numbered from 0. Every file takes one slot.
 *
 * @param slots how many each has
 */
public record Group(List<Integer> slots, Costs costs) {
  private static final int MAX_CACHES = 10_000;
  private static final long MAX_SLOTS = 100_000_000;

  public Group {
    slots = List.copyOf(slots);
    checkCaches(slots.size());
    if (Collections.min(slots) < 1 || slots.stream().mapToLong(each -> each).sum() > MAX_SLOTS) {
      throw new IllegalArgumentException(
          "each cache needs a slot, and all may have " + MAX_SLOTS + " at most");
    }
  }

  public static Group ofEqual(int caches, int slotsEach, Costs costs) {
    checkCaches(caches);
    return new Group(Collections.nCopies(caches, slotsEach), costs);
  }

  public int caches() {
    return slots.size();
  }

  public int totalSlots() {
    return slots.stream().mapToInt(each -> each).sum();
  }

  private static void checkCaches(int caches) {
    if (caches < 1 || caches > MAX_CACHES) {
      throw new IllegalArgumentException(
          "there must be 1 to %d caches, not %d".formatted(MAX_CACHES, caches));
    }
  }
}
