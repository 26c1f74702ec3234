package dev.edgewise.cache;

import dev.edgewise.cache.offline.Requests;
import dev.edgewise.cache.policy.CachePolicy;
import dev.edgewise.cache.policy.Costs;
import dev.edgewise.cache.policy.Decision;
import dev.edgewise.cache.policy.Group;
import dev.edgewise.cache.policy.PolicyName;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Carries out a policy's decisions on caches of its own, and fails on any that cannot be. */
public final class Audit {
  private Audit() {}

  public static long cost(PolicyName name, Group group, Requests requests, long seed) {
    CachePolicy<Integer> policy = name.create(group, new SplittableRandom(seed));
    List<Set<Integer>> held =
        Stream.<Set<Integer>>generate(HashSet::new).limit(group.caches()).toList();
    Costs costs = group.costs();
    long cost = 0;
    for (int request = 0; request < requests.size(); request++) {
      int cache = requests.cache(request);
      int file = requests.file(request);
      Decision<Integer> decision = policy.request(cache, file);
      long paid = 0;
      if (decision.fetch() != null) {
        Set<Integer> target = held.get(decision.fetch().cache());
        check(
            decision.fetch().evicted() == null || target.remove(decision.fetch().evicted()),
            "evicts what is not there",
            name,
            request);
        check(
            target.add(file) && target.size() <= group.slots().get(decision.fetch().cache()),
            "fetches twice, or past the size",
            name,
            request);
        paid += costs.fetch();
      }
      check(
          decision.source() == null || held.get(decision.source()).contains(file),
          "serves from a cache without the file",
          name,
          request);
      paid +=
          held.get(cache).contains(file)
              ? 0
              : held.stream().anyMatch(other -> other.contains(file))
                  ? costs.relay()
                  : costs.bypass();
      check(paid == costs.of(decision), "misstates its cost", name, request);
      cost += paid;
    }
    return cost;
  }

  /** Returns unequal caches with costs from equal to far apart. */
  public static Group randomGroup(Random random, int maxCaches, int maxSlots) {
    long relay = 1L + random.nextInt(3);
    long bypass = relay + random.nextInt(4);
    return new Group(
        random.ints(1 + random.nextInt(maxCaches), 1, maxSlots + 1).boxed().toList(),
        new Costs(relay, bypass, bypass + random.nextInt(5)));
  }

  /** Returns bursts of one request, whose popular files drift. */
  public static Requests randomRequests(Random random, Group group, int files, int length) {
    int[] caches = new int[length];
    int[] keys = new int[length];
    double repeat = random.nextDouble();
    for (int i = 0; i < length; i++) {
      boolean same = i > 0 && random.nextDouble() < repeat;
      caches[i] = same && random.nextBoolean() ? caches[i - 1] : random.nextInt(group.caches());
      keys[i] =
          same
              ? keys[i - 1]
              : (int) (files * Math.pow(random.nextDouble(), 3) + 3.0 * i * files / length) % files;
    }
    return new Requests(caches, keys);
  }

  private static void check(boolean holds, String fault, PolicyName name, int request) {
    if (!holds) {
      throw new AssertionError(name + " " + fault + " at request " + request);
    }
  }
}
