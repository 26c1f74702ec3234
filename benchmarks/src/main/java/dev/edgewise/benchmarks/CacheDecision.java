package dev.edgewise.benchmarks;

import dev.edgewise.cache.policy.CachePolicy;
import dev.edgewise.cache.policy.Costs;
import dev.edgewise.cache.policy.Decision;
import dev.edgewise.cache.policy.Group;
import dev.edgewise.cache.policy.PolicyName;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** One caching decision among four caches, under Zipf requests for ten files a slot. */
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class CacheDecision extends Microbenchmark {
  private static final int CACHES = 4;
  private static final int REQUESTS = 1 << 22;

  @Param({"camul", "camul-det", "frequency", "hedged"})
  String policy = "";

  @Param({"1000", "100000"})
  int slots;

  private final SplittableRandom random = new SplittableRandom(1);
  private CachePolicy<Integer> caches;
  private int[] keys;
  private int next;

  @Setup
  @Initializer
  public void warm() {
    caches =
        PolicyName.named(policy)
            .create(Group.ofEqual(CACHES, slots / CACHES, new Costs(1, 5, 20)), random.split());
    keys =
        random
            .doubles(REQUESTS)
            .mapToInt(uniform -> (int) Math.pow(10.0 * slots, uniform))
            .toArray();
    for (int request = 0; request < REQUESTS; request++) {
      decide();
    }
  }

  @Benchmark
  public Decision<Integer> decide() {
    next = (next + 1) % REQUESTS;
    return caches.request(random.nextInt(CACHES), keys[next]);
  }
}
