package dev.edgewise.cache.offline;

import java.util.Arrays;
import java.util.stream.LongStream;

/** Turns any prices into a lower bound, in integers and with no code of the search. */
final class PriceCheck {
  /*
   * Charge each copy the price of every request that it is held during, and lift the caches' sizes.
   * Files then do not compete, so each takes its own cheapest plan. A real schedule holds no more
   * than its slots, so its cost is at least the sum of those plans less the price of all slots.
   */

  private static final long IMPOSSIBLE = Long.MAX_VALUE / 4;

  private PriceCheck() {}

  static long bound(Problem problem, Prices prices) {
    int length = problem.requests().size();
    long[][] paidBefore = new long[problem.caches()][length + 1];
    long bound = 0;
    for (int cache = 0; cache < problem.caches(); cache++) {
      for (int request = 0; request < length; request++) {
        long price = prices.byCacheAndBlock()[cache][request / prices.block()];
        if (price < 0) {
          throw new IllegalArgumentException("a price cannot be negative: " + price);
        }
        paidBefore[cache][request + 1] = Math.addExact(paidBefore[cache][request], price);
      }
      bound =
          Math.subtractExact(
              bound, Math.multiplyExact(paidBefore[cache][length], problem.slots().get(cache)));
    }
    for (int[] requests : problem.requests().byFile()) {
      bound = Math.addExact(bound, cheapestPlan(problem, requests, paidBefore));
    }
    return Math.max(0, bound);
  }

  private static long cheapestPlan(Problem problem, int[] requests, long[][] paidBefore) {
    long[] byHolders = new long[1 << problem.caches()];
    Arrays.fill(byHolders, 1, byHolders.length, IMPOSSIBLE);
    int previous = -1;
    for (int request : requests) {
      for (int cache = 0; cache < problem.caches(); cache++) {
        long keep = paidBefore[cache][request + 1] - paidBefore[cache][previous + 1];
        long fetch = problem.fetch() + paidBefore[cache][request + 1] - paidBefore[cache][request];
        for (int holders = 0; holders < byHolders.length; holders++) {
          int with = holders | (1 << cache);
          if (with != holders) {
            byHolders[holders] = Math.min(byHolders[holders], byHolders[with]);
            byHolders[with] =
                Math.min(
                    Math.addExact(byHolders[with], keep), Math.addExact(byHolders[holders], fetch));
          }
        }
      }
      for (int holders = 0; holders < byHolders.length; holders++) {
        boolean hit = ((holders >> problem.requests().cache(request)) & 1) == 1;
        byHolders[holders] +=
            hit ? 0 : holders == 0 ? problem.missEverywhere() : problem.missHere();
      }
      previous = request;
    }
    return LongStream.of(byHolders).min().orElseThrow();
  }
}
