package dev.edgewise.cache.policy;

import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Fetches a copy when, by recent counts, it saves a fetch more than the copy it would replace. */
final class FrequencyGated<K> implements CachePolicy<K> {
  /** Victims are sampled, since an order by saving would cost O(log K) on every request. */
  private static final int SAMPLES = 16;

  private record Offer(int cache, int slot, double gain) {}

  private final Costs costs;
  private final RandomGenerator random;
  private final RequestCounts history;
  private final Contents<K> contents;
  private final List<List<K>> slots;
  private final Recency<Integer> cachesWithEmptySlots = new Recency<>();

  FrequencyGated(Group group, Catalog<K> catalog, RequestCounts history, RandomGenerator random) {
    this.costs = group.costs();
    this.random = random;
    this.history = history;
    this.contents = new Contents<>(group, catalog, Holders.Layer.FREQUENCY);
    this.slots = Stream.<List<K>>generate(ArrayList::new).limit(group.caches()).toList();
    IntStream.range(0, group.caches()).forEach(cachesWithEmptySlots::use);
  }

  Contents<K> contents() {
    return contents;
  }

  @Override
  public Decision<K> request(int cache, K key) {
    if (contents.holds(cache, key)) {
      return contents.serve(cache, key, null);
    }
    // Any first copy turns bypasses into relays; only one here also saves those relays.
    double anywhere =
        contents.copies(key) == 0
            ? (double) (costs.bypass() - costs.relay()) * history.recentAnywhere()
            : 0;
    double saving = anywhere + (double) costs.relay() * history.recentHere();
    Offer best = saving > (double) costs.fetch() ? bestSlot(cache, saving, anywhere) : null;
    return contents.serve(
        cache,
        key,
        best == null || best.gain() <= (double) costs.fetch() ? null : store(best, key));
  }

  private Offer bestSlot(int cache, double savingHere, double savingElsewhere) {
    Offer best = sample(cache, savingHere);
    for (int i = 1; i < SAMPLES; i++) {
      best = better(best, sample(cache, savingHere));
    }
    if (savingElsewhere > (double) costs.fetch()) {
      for (int i = 0; i < SAMPLES; i++) {
        int other =
            cachesWithEmptySlots.size() > 0
                ? cachesWithEmptySlots.oldest()
                : random.nextInt(slots.size());
        best = better(best, sample(other, savingElsewhere));
      }
    }
    return best;
  }

  private static Offer better(Offer first, Offer second) {
    return second.gain() > first.gain() ? second : first;
  }

  private Offer sample(int cache, double saving) {
    List<K> held = slots.get(cache);
    if (contents.hasEmptySlot(cache)) {
      return new Offer(cache, held.size(), saving);
    }
    int slot = random.nextInt(held.size());
    K victim = held.get(slot);
    double asOnlyCopy =
        contents.copies(victim) == 1
            ? (double) (costs.bypass() - costs.relay()) * history.recentAnywhere(victim)
            : 0;
    return new Offer(
        cache,
        slot,
        saving - asOnlyCopy - (double) costs.relay() * history.recentAt(cache, victim));
  }

  private Decision.Fetch<K> store(Offer place, K key) {
    List<K> held = slots.get(place.cache());
    K evicted = null;
    if (place.slot() == held.size()) {
      held.add(key);
    } else {
      evicted = held.set(place.slot(), key);
    }
    Decision.Fetch<K> fetch = contents.fetch(place.cache(), key, evicted);
    cachesWithEmptySlots.include(place.cache(), contents.hasEmptySlot(place.cache()));
    return fetch;
  }
}
