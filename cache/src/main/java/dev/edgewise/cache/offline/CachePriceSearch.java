package dev.edgewise.cache.offline;

import java.util.Arrays;
import java.util.stream.Stream;

/** Looks for the prices that give the highest bound, by subgradient ascent. */
final class CachePriceSearch {
  private static final int MAX_BLOCKS = 1_000;
  private static final double STEP = 0.3;
  private static final double MOMENTUM = 0.7;
  private static final double SHRINK = 0.6;
  private static final int PATIENCE = 10;

  private final Problem problem;
  private final int[][] byFile;
  private final int caches;
  private final int states;
  private final int block;
  private final int blocks;
  private final double[][] price;
  private final double[][] paidBeforeBlock;

  /** For each cache, how many more copies are held from each request on than before it. */
  private final int[][] heldChange;

  /** For one file: the least cost up to each of its requests, by the set of caches that hold it. */
  private final double[] table;

  private final double[] keep;
  private final double[] fetch;
  private final double[] savedByHolders;

  private CachePriceSearch(Problem problem) {
    int length = problem.requests().size();
    this.problem = problem;
    this.byFile = problem.requests().byFile();
    this.caches = problem.caches();
    this.states = 1 << caches;
    this.block = Math.max(1, (length + MAX_BLOCKS - 1) / MAX_BLOCKS);
    this.blocks = length / block + 1;
    this.price = new double[caches][blocks];
    this.paidBeforeBlock = new double[caches][blocks];
    this.heldChange = new int[caches][length + 1];
    this.table =
        new double
            [(Stream.of(byFile).mapToInt(requests -> requests.length).max().orElse(0) + 1)
                * states];
    this.keep = new double[caches];
    this.fetch = new double[caches];
    this.savedByHolders = new double[states];
  }

  /** The ceiling is the cost of any schedule; the nearer the optimum, the quicker the search. */
  static Prices find(Problem problem, long ceiling, int rounds, Runnable afterRound) {
    return new CachePriceSearch(problem).ascend((double) ceiling, rounds, afterRound);
  }

  private Prices ascend(double ceiling, int rounds, Runnable afterRound) {
    Prices best = rounded();
    double bestBound = Double.NEGATIVE_INFINITY;
    double[][] direction = new double[caches][blocks];
    double boldness = 1;
    int stalled = 0;
    for (int round = 0; round < rounds; round++) {
      double bound = evaluate();
      if (bound > bestBound) {
        bestBound = bound;
        best = rounded();
        stalled = 0;
      } else if (++stalled % PATIENCE == 0) {
        boldness *= SHRINK;
      }
      double norm = steer(direction);
      if (norm == 0 || bound >= ceiling) {
        break;
      }
      double step = STEP * boldness * (ceiling - bound) / norm;
      for (int cache = 0; cache < caches; cache++) {
        for (int b = 0; b < blocks; b++) {
          // No copy is worth more for one request than a miss costs.
          price[cache][b] =
              Math.min(
                  (double) problem.missEverywhere(),
                  Math.max(0, price[cache][b] + step * direction[cache][b]));
        }
      }
      afterRound.run();
    }
    return best;
  }

  /** Turns the direction toward where more is held than fits, and returns its squared length. */
  private double steer(double[][] direction) {
    int length = problem.requests().size();
    double norm = 0;
    for (int cache = 0; cache < caches; cache++) {
      long excess = -problem.slots().get(cache);
      for (int b = 0; b < blocks; b++) {
        double total = 0;
        for (int request = b * block; request < Math.min(length, (b + 1) * block); request++) {
          excess += heldChange[cache][request];
          total += (double) excess;
        }
        double turned = (1 - MOMENTUM) * total + MOMENTUM * direction[cache][b];
        direction[cache][b] = turned < 0 && price[cache][b] == 0 ? 0 : turned;
        norm += direction[cache][b] * direction[cache][b];
      }
    }
    return norm;
  }

  private double evaluate() {
    double bound = 0;
    for (int cache = 0; cache < caches; cache++) {
      Arrays.fill(heldChange[cache], 0);
      for (int b = 1; b < blocks; b++) {
        paidBeforeBlock[cache][b] = paidBeforeBlock[cache][b - 1] + block * price[cache][b - 1];
      }
      bound -= problem.slots().get(cache) * paidBefore(cache, problem.requests().size());
    }
    for (int[] requests : byFile) {
      bound += plan(requests);
    }
    return bound;
  }

  /** Returns the cost of a file's cheapest plan, and counts what that plan holds. */
  private double plan(int[] requests) {
    Arrays.fill(table, 0, states, Double.POSITIVE_INFINITY);
    table[0] = 0;
    for (int nth = 0; nth < requests.length; nth++) {
      advance(requests, nth);
    }
    Arrays.fill(savedByHolders, 0);
    int holders = cheapestAfter(requests.length);
    double cost = table[requests.length * states + holders];
    for (int nth = requests.length - 1; nth >= 0; nth--) {
      holders = retrace(requests, nth, holders);
    }
    return cost;
  }

  private void advance(int[] requests, int nth) {
    int row = (nth + 1) * states;
    System.arraycopy(table, row - states, table, row, states);
    priceGap(requests, nth);
    for (int cache = 0; cache < caches; cache++) {
      int bit = 1 << cache;
      for (int with = bit; with < states; with = (with + 1) | bit) {
        double held = table[row + with];
        double dropped = Math.min(held, table[row + with - bit]);
        table[row + with - bit] = dropped;
        table[row + with] = Math.min(held + keep[cache], dropped + fetch[cache]);
      }
    }
    int asked = 1 << problem.requests().cache(requests[nth]);
    table[row] += (double) problem.missEverywhere();
    for (int holders = 1; holders < states; holders++) {
      table[row + holders] += (holders & asked) == 0 ? (double) problem.missHere() : 0;
    }
  }

  /** Given who holds the file at a request, returns who held it at the one before. */
  private int retrace(int[] requests, int nth, int holders) {
    if (holders != 0) {
      priceGap(requests, nth);
    }
    for (int before = 1; before < states; before++) {
      int cache = Integer.numberOfTrailingZeros(before);
      savedByHolders[before] =
          savedByHolders[before & (before - 1)]
              + (((holders >> cache) & 1) == 1 ? Math.max(0, fetch[cache] - keep[cache]) : 0);
    }
    int before = cheapestAfter(nth);
    for (int cache = 0; cache < caches; cache++) {
      if (((holders >> cache) & 1) == 1) {
        boolean kept = ((before >> cache) & 1) == 1 && keep[cache] < fetch[cache];
        heldChange[cache][kept ? requests[nth - 1] + 1 : requests[nth]]++;
        heldChange[cache][requests[nth] + 1]--;
      }
    }
    return before;
  }

  private int cheapestAfter(int requestsServed) {
    int row = requestsServed * states;
    int best = 0;
    for (int holders = 1; holders < states; holders++) {
      if (table[row + holders] - savedByHolders[holders]
          < table[row + best] - savedByHolders[best]) {
        best = holders;
      }
    }
    return best;
  }

  private void priceGap(int[] requests, int nth) {
    int request = requests[nth];
    for (int cache = 0; cache < caches; cache++) {
      keep[cache] =
          paidBefore(cache, request + 1) - paidBefore(cache, nth == 0 ? 0 : requests[nth - 1] + 1);
      fetch[cache] = (double) problem.fetch() + price[cache][request / block];
    }
  }

  private double paidBefore(int cache, int request) {
    return paidBeforeBlock[cache][request / block]
        + (request % block) * price[cache][request / block];
  }

  private Prices rounded() {
    return new Prices(
        block,
        Stream.of(price)
            .map(row -> Arrays.stream(row).mapToLong(Math::round).toArray())
            .toArray(long[][]::new));
  }
}
