package dev.edgewise.learning.consolidation;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.NormalDistribution;

/**
 * Each VM's demand in the coming slots, and what a host is expected to cost under a sum of them. A
 * forecast blends the VM's chain with its trend, and those with its {@link Usual} mean. The VMs are
 * taken to be independent and their sum to be normal.
 */
final class DemandForecast {
  static final int HORIZON = 12;
  private static final double DISCOUNT = 0.85;
  private static final double HURDLE = 2;

  /** A factor on the variance of scatter, which has more spikes than a normal distribution. */
  private static final double SPIKE_ALLOWANCE = 1.5;

  /** Beyond this many deviations from the capacity, the tail no longer counts. */
  private static final int TAIL = 5;

  private static final int STEPS_PER_DEVIATION = 64;
  private static final double[] EXCESS = normalExcess();
  private static final double[] WEIGHTS = new double[HORIZON];

  static {
    Arrays.setAll(WEIGHTS, slot -> Math.pow(DISCOUNT, slot));
  }

  final Cluster cluster;
  final List<Chain> chains;

  /** By VM and slot. */
  final double[][] means;

  final double[][] variances;

  /** The share, squared, of all VMs' variance that is mere scatter around their usual means. */
  final double steadiness;

  private final double[][] offsets;
  private final double drift;
  private final double[] trusts;
  private final double[] levelWeights;

  DemandForecast(Cluster cluster, List<Chain> chains, double drift) {
    this.cluster = cluster;
    this.chains = chains;
    this.drift = drift;
    means = new double[chains.size()][HORIZON];
    variances = new double[chains.size()][HORIZON];
    offsets = new double[chains.size()][HORIZON];
    trusts = chains.stream().mapToDouble(chain -> chain.usual().trust()).toArray();
    levelWeights = DoubleStream.of(trusts).map(trust -> Math.sqrt(trust * (1 - drift))).toArray();
    IntToDoubleFunction scatter = vm -> size(vm) * size(vm) * chains.get(vm).usual().variance();
    double all = IntStream.range(0, chains.size()).mapToDouble(scatter).sum();
    steadiness = all > 0 ? Math.pow(untrusted(scatter) / all, 2) : 0;
    double growth = sharedGrowth();
    for (int vm = 0; vm < chains.size(); vm++) {
      forecast(vm, growth);
    }
  }

  /**
   * Returns the factor on the usual means. A noisy VM's own trend is of no use, but the sum of many
   * shows whether they are all growing busier.
   */
  private double sharedGrowth() {
    double usual = untrusted(vm -> size(vm) * chains.get(vm).usual().mean());
    double trend = untrusted(vm -> size(vm) * chains.get(vm).trend().in(1));
    return usual > 1e-9 ? 1 + drift * (trend - usual) / usual : 1;
  }

  /** Sums over the VMs, each as far as it goes by its usual mean. */
  private double untrusted(IntToDoubleFunction ofVm) {
    return IntStream.range(0, trusts.length)
        .mapToDouble(vm -> (1 - trusts[vm]) * ofVm.applyAsDouble(vm))
        .sum();
  }

  private void forecast(int vm, double growth) {
    Chain chain = chains.get(vm);
    double[][] ahead = chain.ahead(HORIZON);
    double usual = growth * chain.usual().mean();
    for (int slot = 0; slot < HORIZON; slot++) {
      double mean = 0;
      double square = 0;
      for (int level = 0; level < chain.levels(); level++) {
        double value = chain.mean(level);
        mean += ahead[slot][level] * value;
        square += ahead[slot][level] * (value * value + chain.variance(level));
      }
      double recent = mean + drift * (chain.trend().in(slot + 1) - mean);
      means[vm][slot] = size(vm) * (usual + trusts[vm] * (recent - usual));
      variances[vm][slot] = blendedVariance(vm, Math.max(0, square - mean * mean));
      offsets[vm][slot] = means[vm][slot] - size(vm) * levelWeights[vm] * mean;
    }
  }

  /** Returns the demand to expect in a slot if the VM is then at that level. */
  double meanAt(int vm, int slot, int level) {
    return offsets[vm][slot] + size(vm) * levelWeights[vm] * chains.get(vm).mean(level);
  }

  double varianceAt(int vm, int level) {
    return blendedVariance(vm, chains.get(vm).variance(level));
  }

  private double blendedVariance(int vm, double ofChain) {
    Chain chain = chains.get(vm);
    double recent = (1 - drift) * ofChain + drift * chain.trend().variance();
    double usual = SPIKE_ALLOWANCE * chain.usual().variance();
    return size(vm) * size(vm) * (usual + trusts[vm] * (recent - usual));
  }

  private double size(int vm) {
    return cluster.vms().get(vm).size();
  }

  /**
   * Returns what a move must be expected to save. It is more than a move costs, since the best of
   * many estimates is usually too high.
   */
  double hurdle() {
    return HURDLE * cluster.moveCost();
  }

  /** Returns how much a coming slot counts; the next is slot 0. */
  static double weight(int slot) {
    return WEIGHTS[slot];
  }

  /** Returns what an awake host is expected to cost in a slot, beyond what it would asleep. */
  double cost(Host host, double mean, double variance) {
    double excess = excess(host, mean, variance);
    return host.watts(mean - excess)
        - host.sleepWatts()
        + cluster.shortagePenalty() * excess / host.capacity();
  }

  /** Returns the demand that the host is expected to leave unserved. */
  static double excess(Host host, double mean, double variance) {
    double over = mean - host.capacity();
    double certain = Math.max(0, over);
    if (over * over >= TAIL * TAIL * variance) {
      return certain;
    }
    double deviation = Math.sqrt(variance);
    double at = Math.abs(over) / deviation * STEPS_PER_DEVIATION;
    int below = (int) at;
    return certain
        + deviation * (EXCESS[below] + (at - below) * (EXCESS[below + 1] - EXCESS[below]));
  }

  /** Tabulates E max(Z - z, 0) for a standard normal Z, as a plan needs it millions of times. */
  private static double[] normalExcess() {
    NormalDistribution normal = new NormalDistribution(null, 0, 1);
    double[] table = new double[TAIL * STEPS_PER_DEVIATION + 2];
    for (int step = 0; step < table.length; step++) {
      double z = (double) step / STEPS_PER_DEVIATION;
      table[step] = normal.density(z) - z * normal.cumulativeProbability(-z);
    }
    return table;
  }
}
