package dev.edgewise.learning.consolidation;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The best policy that cannot see the future, given the VMs' true chains: relative value iteration
 * on the joint state of all levels and hosts. Four VMs with three levels on three hosts make 6,561
 * states. The chains have equally many levels, and no variance within one.
 */
final class ExactMdp implements Policy {
  private static final int MAX_STATES = 1_000_000;
  private static final int MAX_ROUNDS = 10_000;
  private static final double TOLERANCE = 1e-3;

  private final Cluster cluster;
  private final List<Chain> chains;
  private final Tuples levels;
  private final Tuples placements;

  /** The value to expect in the next slot, by the levels in this one and the placement in that. */
  private double[][] expected;

  private double meanCost;
  private int observed;

  ExactMdp(Cluster cluster, List<Chain> chains) {
    this.cluster = cluster;
    this.chains = chains;
    levels = new Tuples(chains.size(), chains.get(0).levels());
    placements = new Tuples(chains.size(), cluster.hosts().size());
    if (levels.size() * placements.size() > MAX_STATES) {
      throw new IllegalArgumentException("more than " + MAX_STATES + " states");
    }
    expected = table();
    solve();
  }

  /** Returns the least long-run mean cost of a slot. */
  double meanCost() {
    return meanCost;
  }

  @Override
  public void observe(double[] utilisation) {
    int[] nearest = new int[chains.size()];
    Arrays.setAll(
        nearest,
        vm ->
            Ranking.least(
                IntStream.range(0, levels.values()),
                level -> Math.abs(chains.get(vm).mean(level) - utilisation[vm])));
    observed = levels.index(nearest);
  }

  @Override
  public List<Move> decide(int[] placement) {
    List<Move> best = List.of();
    double least = expected[observed][placements.index(placement)];
    for (int index = 0; index < expected[observed].length; index++) {
      if (expected[observed][index] < least) {
        List<Move> moves = moves(placement, placements.tuple(index));
        double cost = expected[observed][index] + moves.size() * cluster.moveCost();
        if (moves.size() <= cluster.maxMoves() && cost < least) {
          least = cost;
          best = moves;
        }
      }
    }
    return best;
  }

  private static List<Move> moves(int[] from, int[] to) {
    List<Move> moves = new ArrayList<>();
    for (int vm = 0; vm < from.length; vm++) {
      if (from[vm] != to[vm]) {
        moves.add(new Move(vm, from[vm], to[vm]));
      }
    }
    return moves;
  }

  private void solve() {
    double[][] costs = slotCosts();
    double[][] values = table();
    for (int round = 0; round < MAX_ROUNDS; round++) {
      expected = expectation(values);
      double low = Double.POSITIVE_INFINITY;
      double high = Double.NEGATIVE_INFINITY;
      for (int state = 0; state < values.length; state++) {
        double[] onward = placements.afterMoves(expected[state], cluster);
        for (int index = 0; index < onward.length; index++) {
          double change = costs[state][index] + onward[index] - values[state][index];
          low = Math.min(low, change);
          high = Math.max(high, change);
          // Half a step, so that periodic chains converge too.
          values[state][index] += (change - meanCost) / 2;
        }
      }
      // The optimum lies between the least and the greatest change.
      meanCost = (low + high) / 2;
      if (high - low < TOLERANCE) {
        return;
      }
    }
    throw new IllegalArgumentException("no single optimum: a chain cannot reach all of its levels");
  }

  private double[][] slotCosts() {
    double[][] costs = table();
    for (int state = 0; state < costs.length; state++) {
      int[] at = levels.tuple(state);
      double[] utilisation = new double[at.length];
      Arrays.setAll(utilisation, vm -> chains.get(vm).mean(at[vm]));
      Arrays.setAll(
          costs[state], index -> cluster.cost(cluster.usage(placements.tuple(index), utilisation)));
    }
    return costs;
  }

  /** The chains are independent, so the expectation is taken for one VM at a time. */
  private double[][] expectation(double[][] values) {
    double[][] result = values;
    int stride = 1;
    for (Chain chain : chains) {
      double[][] next = table();
      for (int state = 0; state < next.length; state++) {
        int from = state / stride % chain.levels();
        for (int to = 0; to < chain.levels(); to++) {
          double[] there = result[state + (to - from) * stride];
          for (int index = 0; index < there.length; index++) {
            next[state][index] += chain.chance(from, to) * there[index];
          }
        }
      }
      result = next;
      stride *= chain.levels();
    }
    return result;
  }

  private double[][] table() {
    return new double[(int) levels.size()][(int) placements.size()];
  }
}
