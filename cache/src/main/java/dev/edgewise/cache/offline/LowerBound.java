package dev.edgewise.cache.offline;

import dev.edgewise.cache.policy.Costs;
import dev.edgewise.cache.policy.Group;
import java.util.List;

/**
 * A cost that no schedule of a request sequence can beat, proved by prices that are checked apart.
 */
public final class LowerBound {
  private static final int MAX_JOINT_CACHES = 8;
  private static final int MAX_ROUNDS = 400;
  private static final int LEAST_JOINT_ROUNDS = 100;
  private static final int LEAST_ROUNDS = 40;
  private static final long JOINT_STEP_BUDGET = 5_000_000_000L;
  private static final long SPLIT_REQUEST_BUDGET = 40_000_000;

  /** Quarters of each fetch that the caches on their own answer for; the pool has the rest. */
  private static final List<Integer> LOCAL_QUARTERS = List.of(0, 1, 2);

  private LowerBound() {}

  /**
   * Returns the bound. On long sequences the search gets fewer rounds, which can make it looser but
   * never wrong.
   *
   * @param knownCost that of any schedule, such as the best policy's
   * @param afterRound called often, to show progress
   */
  public static long of(Group group, Requests requests, long knownCost, Runnable afterRound) {
    long steps =
        ((long) Math.max(1, requests.size()) * group.caches())
            << Math.min(group.caches(), MAX_JOINT_CACHES);
    boolean canPriceJointly =
        group.caches() <= MAX_JOINT_CACHES && JOINT_STEP_BUDGET / steps >= LEAST_JOINT_ROUNDS;
    return canPriceJointly
        ? joint(
            group,
            requests,
            knownCost,
            (int) Math.min(MAX_ROUNDS, JOINT_STEP_BUDGET / steps),
            afterRound)
        : split(group, requests, knownCost, afterRound);
  }

  /** Prices every cache at once. It is the tighter bound, and exponential in their number. */
  static long joint(
      Group group, Requests requests, long knownCost, int rounds, Runnable afterRound) {
    Costs costs = group.costs();
    Problem problem =
        new Problem(
            requests,
            group.slots(),
            costs.relay() * Problem.SCALE,
            costs.bypass() * Problem.SCALE,
            costs.fetch() * Problem.SCALE);
    return inUnits(solve(problem, knownCost, rounds, afterRound));
  }

  /**
   * For any number of caches. A request costs a relay if its own cache lacks the file, and the rest
   * of a bypass if all do. So a schedule gives one for each cache alone and one for a pool of all
   * slots, and their costs add up to no more than its own, however each fetch is shared between
   * them.
   */
  static long split(Group group, Requests requests, long knownCost, Runnable afterRound) {
    Costs costs = group.costs();
    int rounds =
        (int)
            Math.max(
                LEAST_ROUNDS,
                Math.min(MAX_ROUNDS, SPLIT_REQUEST_BUDGET / Math.max(1, requests.size())));
    Requests pooled = requests.pooled();
    List<Requests> alone = requests.split(group.caches());
    long best = 0;
    for (int quarters : LOCAL_QUARTERS) {
      long localFetch = costs.fetch() * Problem.SCALE * quarters / 4;
      long sum =
          solve(
              single(
                  pooled,
                  group.totalSlots(),
                  costs.bypass() - costs.relay(),
                  costs.fetch() * Problem.SCALE - localFetch),
              knownCost,
              rounds,
              afterRound);
      for (int cache = 0; cache < group.caches() && quarters > 0; cache++) {
        sum +=
            solve(
                single(alone.get(cache), group.slots().get(cache), costs.relay(), localFetch),
                knownCost,
                rounds,
                afterRound);
      }
      best = Math.max(best, sum);
    }
    return inUnits(best);
  }

  private static Problem single(Requests requests, int slots, long miss, long scaledFetch) {
    return new Problem(
        requests, List.of(slots), miss * Problem.SCALE, miss * Problem.SCALE, scaledFetch);
  }

  private static long solve(Problem problem, long knownCost, int rounds, Runnable afterRound) {
    long ceiling =
        Math.min(
            Math.multiplyExact(knownCost, Problem.SCALE),
            Math.multiplyExact(problem.missEverywhere(), problem.requests().size()));
    return PriceCheck.bound(problem, CachePriceSearch.find(problem, ceiling, rounds, afterRound));
  }

  // Upward, since every schedule's cost is a whole number.
  private static long inUnits(long scaled) {
    return (scaled + Problem.SCALE - 1) / Problem.SCALE;
  }
}
