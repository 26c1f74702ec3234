package dev.edgewise.cache.policy;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A set in order of last use. */
final class Recency<T> {
  private final Set<T> oldestFirst = new LinkedHashSet<>();

  /** Adds the item, or makes it the newest. */
  void use(T item) {
    oldestFirst.remove(item);
    oldestFirst.add(item);
  }

  /** Adds or removes the item. One that is there already keeps its place. */
  void include(T item, boolean included) {
    if (included) {
      oldestFirst.add(item);
    } else {
      oldestFirst.remove(item);
    }
  }

  int size() {
    return oldestFirst.size();
  }

  T oldest() {
    return oldestFirst.iterator().next();
  }

  T removeOldest() {
    T oldest = oldest();
    oldestFirst.remove(oldest);
    return oldest;
  }

  static <T> List<Recency<T>> forEachCache(Group group) {
    return Stream.generate(Recency<T>::new).limit(group.caches()).toList();
  }
}
