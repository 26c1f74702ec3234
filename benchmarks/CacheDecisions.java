import dev.edgewise.cache.policy.CachePolicy;
import dev.edgewise.cache.policy.Costs;
import dev.edgewise.cache.policy.Group;
import dev.edgewise.cache.policy.PolicyName;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Times a decision at 1,000 and at 100,000 slots. benchmarks/cache-decisions runs it. */
final class CacheDecisions {
  private static final int CACHES = 4;
  private static final int REQUESTS = 2_000_000;
  private static final int WARM_UP_ROUNDS = 5;
  private static final int TIMED_ROUNDS = 3;

  public static void main(String[] args) {
    System.out.println("policy     ns at K=1,000  ns at K=100,000  factor");
    for (PolicyName name :
        List.of(PolicyName.CAMUL, PolicyName.CAMUL_DET, PolicyName.FREQUENCY, PolicyName.HEDGED)) {
      double small = nanos(name, 1_000);
      double large = nanos(name, 100_000);
      System.out.printf("%-9s  %13.0f  %15.0f  %6.2f%n", name.label(), small, large, large / small);
    }
  }

  /** The median round, of Zipf requests over ten files for each slot, once warmed up. */
  private static double nanos(PolicyName name, int slots) {
    SplittableRandom random = new SplittableRandom(1);
    CachePolicy<Integer> policy =
        name.create(Group.ofEqual(CACHES, slots / CACHES, new Costs(1, 5, 20)), random.split());
    double[] rounds = new double[WARM_UP_ROUNDS + TIMED_ROUNDS];
    for (int round = 0; round < rounds.length; round++) {
      int[] keys = random.doubles(REQUESTS).mapToInt(u -> (int) Math.pow(10.0 * slots, u)).toArray();
      int[] caches = random.ints(REQUESTS, 0, CACHES).toArray();
      long start = System.nanoTime();
      for (int i = 0; i < REQUESTS; i++) {
        policy.request(caches[i], keys[i]);
      }
      rounds[round] = (double) (System.nanoTime() - start) / REQUESTS;
    }
    Arrays.sort(rounds, WARM_UP_ROUNDS, rounds.length);
    return rounds[WARM_UP_ROUNDS + TIMED_ROUNDS / 2];
  }
}
