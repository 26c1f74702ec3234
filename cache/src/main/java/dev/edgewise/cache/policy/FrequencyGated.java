package dev.edgewise.cache.policy;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Fetches a copy when, by recent counts, it saves a fetch more than the copy it would replace. */
final class FrequencyGated<K> implements CachePolicy<K> {
  /** Counts halve after this many requests for each slot, so memory of the past grows with room. */
  private static final int HALF_LIFE_PER_SLOT = 5;

  private static final int LEAST_HALF_LIFE = 1_000;

  /** Victims are sampled, since an order by saving would cost O(log K) on every request. */
  private static final int SAMPLES = 16;

  /** Halved when it is next read, not when the period ends. */
  private static final class Count {
    private double value;
    private long period;

    double at(long now) {
      value = Math.scalb(value, (int) Math.max(period - now, Double.MIN_EXPONENT));
      period = now;
      return value;
    }

    void increment(long now) {
      value = at(now) + 1;
    }
  }

  /** A copy in a slot, with its counts, which it keeps whatever the tallies forget. */
  private record Stored<K>(K key, Count everywhere, Count here) {}

  private record Offer(int cache, int slot, double gain) {}

  private final Costs costs;
  private final RandomGenerator random;
  private final long halfLife;
  private final Contents<K> contents;
  private final Tally<K, Count> fileCounts;
  private final Tally<Copy<K>, Count> localCounts;
  private final List<List<Stored<K>>> slots;
  private final Map<Copy<K>, Stored<K>> stored = new HashMap<>();
  private final Recency<Integer> cachesWithEmptySlots = new Recency<>();
  private long requests;
  private long period;

  FrequencyGated(Group group, RandomGenerator random) {
    this.costs = group.costs();
    this.random = random;
    this.halfLife = Math.max(LEAST_HALF_LIFE, (long) HALF_LIFE_PER_SLOT * group.totalSlots());
    this.contents = new Contents<>(group);
    this.fileCounts = new Tally<>(group);
    this.localCounts = new Tally<>(group);
    this.slots = Stream.<List<Stored<K>>>generate(ArrayList::new).limit(group.caches()).toList();
    IntStream.range(0, group.caches()).forEach(cachesWithEmptySlots::use);
  }

  @Override
  public Decision<K> request(int cache, K key) {
    period = requests++ / halfLife;
    Set<Integer> holders = contents.holders(key);
    Count everywhere =
        holders.isEmpty()
            ? fileCounts.of(key, Count::new)
            : fileCounts.of(key, storedAt(holders.iterator().next(), key)::everywhere);
    Count here =
        localCounts.of(
            new Copy<>(cache, key),
            holders.contains(cache) ? storedAt(cache, key)::here : Count::new);
    everywhere.increment(period);
    here.increment(period);
    if (holders.contains(cache)) {
      return contents.serve(cache, key, null);
    }

    // Any first copy turns bypasses into relays; only one here also saves those relays.
    double anywhere =
        holders.isEmpty() ? (double) (costs.bypass() - costs.relay()) * everywhere.at(period) : 0;
    double saving = anywhere + (double) costs.relay() * here.at(period);
    Offer best = saving > (double) costs.fetch() ? bestSlot(cache, saving, anywhere) : null;
    if (best == null || best.gain() <= (double) costs.fetch()) {
      return contents.serve(cache, key, null);
    }
    Count there = localCounts.of(new Copy<>(best.cache(), key), Count::new);
    return contents.serve(cache, key, store(best, new Stored<>(key, everywhere, there)));
  }

  private Offer bestSlot(int cache, double savingHere, double savingElsewhere) {
    Offer best = sample(cache, savingHere);
    for (int i = 1; i < SAMPLES; i++) {
      best = better(best, sample(cache, savingHere));
    }
    if (savingElsewhere > (double) costs.fetch()) {
      for (int i = 0; i < SAMPLES; i++) {
        best =
            better(
                best,
                sample(
                    cachesWithEmptySlots.size() > 0
                        ? cachesWithEmptySlots.oldest()
                        : random.nextInt(slots.size()),
                    savingElsewhere));
      }
    }
    return best;
  }

  private static Offer better(Offer first, Offer second) {
    return second.gain() > first.gain() ? second : first;
  }

  private Offer sample(int cache, double saving) {
    List<Stored<K>> held = slots.get(cache);
    if (contents.hasEmptySlot(cache)) {
      return new Offer(cache, held.size(), saving);
    }
    int slot = random.nextInt(held.size());
    Stored<K> victim = held.get(slot);
    double asOnlyCopy =
        contents.holders(victim.key()).size() == 1
            ? (double) (costs.bypass() - costs.relay()) * victim.everywhere().at(period)
            : 0;
    return new Offer(
        cache, slot, saving - asOnlyCopy - (double) costs.relay() * victim.here().at(period));
  }

  private Decision.Fetch<K> store(Offer place, Stored<K> copy) {
    List<Stored<K>> held = slots.get(place.cache());
    K evicted = null;
    if (place.slot() == held.size()) {
      held.add(copy);
    } else {
      evicted = held.set(place.slot(), copy).key();
      stored.remove(new Copy<>(place.cache(), evicted));
    }
    stored.put(new Copy<>(place.cache(), copy.key()), copy);
    Decision.Fetch<K> fetch = contents.fetch(place.cache(), copy.key(), evicted);
    cachesWithEmptySlots.include(place.cache(), contents.hasEmptySlot(place.cache()));
    return fetch;
  }

  private Stored<K> storedAt(int cache, K key) {
    return requireNonNull(stored.get(new Copy<>(cache, key)));
  }
}
