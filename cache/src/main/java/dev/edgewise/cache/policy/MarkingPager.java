package dev.edgewise.cache.policy;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;

/** Evicts a uniformly random unmarked item, and clears the marks when all items have one. */
final class MarkingPager<T> implements Pager<T> {
  private final int capacity;
  private final RandomGenerator random;

  // The marked items come first, so that clearing all marks is one assignment.
  private final List<T> items = new ArrayList<>();
  private final Map<T, Integer> places = new HashMap<>();
  private int marked;

  MarkingPager(int capacity, RandomGenerator random) {
    this.capacity = capacity;
    this.random = random;
  }

  @Override
  public Touch<T> touch(T item) {
    Integer known = places.get(item);
    if (known != null) {
      if (known >= marked) {
        mark(item, known);
      }
      return new Touch<>(false, null);
    }
    if (items.size() < capacity) {
      items.add(item);
      mark(item, items.size() - 1);
      return new Touch<>(true, null);
    }
    marked = marked == capacity ? 0 : marked;
    int place = random.nextInt(marked, capacity);
    T evicted = items.set(place, item);
    places.remove(evicted);
    mark(item, place);
    return new Touch<>(true, evicted);
  }

  private void mark(T item, int place) {
    Collections.swap(items, place, marked);
    places.put(items.get(place), place);
    places.put(item, marked++);
  }
}
