package dev.edgewise.learning.consolidation;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * Four VMs on three hosts, whose demand follows random chains over 10%, 50% and 90%. A host holds
 * 1.5 to 2.5 full VMs, since four would leave nothing to decide.
 */
public final class TinyCase {
  private static final double[] LEVELS = {0.1, 0.5, 0.9};
  private static final int VMS = 4;
  private static final int HOSTS = 3;

  private final Cluster cluster;
  private final List<Chain> chains;
  private final SplittableRandom random;

  public TinyCase(long seed) {
    random = new SplittableRandom(seed);
    cluster = Cluster.standard(VMS, HOSTS, 1.5 + random.nextDouble());
    chains = Stream.generate(this::randomChain).limit(VMS).toList();
  }

  /** The exact optimum's mean cost, and its policy. */
  public record Optimum(double meanCost, Policy policy) {}

  public Cluster cluster() {
    return cluster;
  }

  public Optimum solve() {
    ExactMdp exact = new ExactMdp(cluster, chains);
    return new Optimum(exact.meanCost(), exact);
  }

  /** Draws each VM's utilisation by slot. */
  public double[][] draw(int slots) {
    double[][] demand = new double[slots][VMS];
    for (int vm = 0; vm < VMS; vm++) {
      Chain chain = chains.get(vm);
      int level = chain.current();
      for (double[] slot : demand) {
        level = step(chain, level);
        slot[vm] = chain.mean(level);
      }
    }
    return demand;
  }

  private int step(Chain chain, int from) {
    double left = random.nextDouble();
    int to = 0;
    for (; to < LEVELS.length - 1 && left >= chain.chance(from, to); to++) {
      left -= chain.chance(from, to);
    }
    return to;
  }

  /** It stays put with a chance of up to 90%, and otherwise draws its level from random weights. */
  private Chain randomChain() {
    double stays = 0.9 * random.nextDouble();
    double[][] chances = new double[LEVELS.length][LEVELS.length];
    for (int from = 0; from < LEVELS.length; from++) {
      double[] weights = random.doubles(LEVELS.length, 0.05, 1).toArray();
      double total = DoubleStream.of(weights).sum();
      Arrays.setAll(chances[from], to -> (1 - stays) * weights[to] / total);
      chances[from][from] += stays;
    }
    int first = random.nextInt(LEVELS.length);
    return new Chain(chances, LEVELS, new double[LEVELS.length], first, Trend.flat(LEVELS[first]));
  }
}
