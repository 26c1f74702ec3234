package dev.edgewise.cache.internal;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Says which idle instances of functions go first when memory is short. It is for one thread.
 *
 * @param <F> names a function
 * @param <I> the host's handle for an instance, compared by {@code equals}
 */
public final class EvictionOrder<F, I> {
  /*
   * This is the GreedyDual rule of Fuerst and Sharma's FaasCache (ASPLOS 2021). An instance's priority
   * is clock + calls * start-up time / memory. The calls are its function's since that last had no
   * instance, and the clock is the highest priority that has been evicted, so what is not used ages.
   * With start-up times of zero, it is LRU.
   */

  private static final class Use {
    int instances;
    long calls;
  }

  private record Rank<I>(double priority, long serial, I instance) {}

  private final Map<F, Use> uses = new HashMap<>();
  private final Map<I, F> functions = new HashMap<>();
  private final Map<I, Rank<I>> ranks = new HashMap<>();
  private final NavigableSet<Rank<I>> idle =
      new TreeSet<>(
          Comparator.<Rank<I>>comparingDouble(Rank::priority).thenComparingLong(Rank::serial));
  private long serial;
  private double clock;

  /** Counts in a new instance, which is not idle yet. */
  public void add(F function, I instance) {
    functions.put(instance, function);
    uses.computeIfAbsent(function, first -> new Use()).instances++;
  }

  /** The instance has taken a call. */
  public void called(I instance) {
    unrank(instance);
    useOf(instance).calls++;
  }

  /** The instance is idle now, and may be evicted. */
  public void idle(I instance, long memoryBytes, long startMicros) {
    unrank(instance);
    double worth =
        (double) Math.max(1, useOf(instance).calls)
            * (double) startMicros
            / (double) Math.max(1, memoryBytes);
    Rank<I> rank = new Rank<>(clock + worth, ++serial, instance);
    ranks.put(instance, rank);
    idle.add(rank);
  }

  /** Returns the idle instances, the one that should go first ahead of the others. */
  public Stream<I> firstToGo() {
    return idle.stream().map(Rank::instance);
  }

  /** Takes out an instance that goes to make room, which ages the others. */
  public void evict(I instance) {
    Rank<I> rank = ranks.get(instance);
    clock = rank == null ? clock : Math.max(clock, rank.priority());
    remove(instance);
  }

  /** Takes out an instance, if it is here. */
  public void remove(I instance) {
    if (functions.containsKey(instance)) {
      unrank(instance);
      int left = --useOf(instance).instances;
      F function = functions.remove(instance);
      if (left == 0) {
        uses.remove(function);
      }
    }
  }

  private void unrank(I instance) {
    Rank<I> rank = ranks.remove(instance);
    if (rank != null) {
      idle.remove(rank);
    }
  }

  private Use useOf(I instance) {
    return requireNonNull(uses.get(functions.get(instance)));
  }
}
