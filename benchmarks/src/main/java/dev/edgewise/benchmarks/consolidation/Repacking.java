package dev.edgewise.benchmarks.consolidation;

import dev.edgewise.learning.consolidation.Cluster;
import dev.edgewise.learning.consolidation.Host;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.NormalDistribution;

/**
 * Packs unit VMs onto equal hosts from scratch, given each one's mean and variance in a slot.
 *
 * <p>Every host keeps the same number of deviations spare. VMs go in order of variance over mean,
 * because noisy VMs need less room between them on one host than spread over all.
 */
final class Repacking {
  private static final NormalDistribution NORMAL = new NormalDistribution(null, 0, 1);

  /** Lets the margin decide the fill also where demand is certain. */
  private static final double LEAST_DEVIATION = 0.1;

  private static final int HALVINGS = 9;

  private final Cluster cluster;
  private final Host host;
  private final double[] means;
  private final double[] variances;
  private final int[] order;

  private Repacking(Cluster cluster, double[] means, double[] variances) {
    this.cluster = cluster;
    this.host = cluster.hosts().get(0);
    this.means = means;
    this.variances = variances;
    order =
        IntStream.range(0, means.length)
            .boxed()
            .sorted(
                Comparator.<Integer>comparingDouble(vm -> variances[vm] / (means[vm] + 1e-9))
                    .thenComparingDouble(vm -> -means[vm]))
            .mapToInt(Integer::intValue)
            .toArray();
  }

  /** Returns each VM's host, on the number of hosts that is expected to cost least. */
  static int[] of(Cluster cluster, double[] means, double[] variances) {
    Repacking repacking = new Repacking(cluster, means, variances);
    int all = cluster.hosts().size();
    int filled = (int) (DoubleStream.of(means).sum() / repacking.host.capacity());
    return IntStream.rangeClosed(Math.max(1, Math.min(all, filled)), Math.min(all, filled + 4))
        .mapToObj(repacking::safest)
        .flatMap(Optional::stream)
        .min(Comparator.comparingDouble(repacking::expectedCost))
        .orElseThrow(() -> new IllegalArgumentException("the VMs do not fit on the hosts"));
  }

  private Optional<int[]> safest(int hosts) {
    Optional<int[]> safest = Optional.empty();
    double low = -2;
    double high = 4;
    for (int step = 0; step < HALVINGS; step++) {
      double margin = (low + high) / 2;
      Optional<int[]> packed = firstFit(hosts, margin);
      if (packed.isPresent()) {
        safest = packed;
        low = margin;
      } else {
        high = margin;
      }
    }
    return safest;
  }

  private Optional<int[]> firstFit(int hosts, double margin) {
    int[] placement = new int[means.length];
    double[] mean = new double[hosts];
    double[] variance = new double[hosts];
    for (int vm : order) {
      int at = 0;
      while (!fits(mean[at] + means[vm], variance[at] + variances[vm], margin)) {
        if (++at == hosts) {
          return Optional.empty();
        }
      }
      placement[vm] = at;
      mean[at] += means[vm];
      variance[at] += variances[vm];
    }
    return Optional.of(placement);
  }

  private boolean fits(double mean, double variance, double margin) {
    return mean + margin * Math.max(LEAST_DEVIATION, Math.sqrt(variance)) <= host.capacity();
  }

  /** Leaves out what every placement pays. */
  private double expectedCost(int[] placement) {
    int hosts = IntStream.of(placement).max().orElseThrow() + 1;
    double[] mean = new double[hosts];
    double[] variance = new double[hosts];
    for (int vm = 0; vm < placement.length; vm++) {
      mean[placement[vm]] += means[vm];
      variance[placement[vm]] += variances[vm];
    }
    double unserved = 0;
    for (int at = 0; at < hosts; at++) {
      double deviation = Math.sqrt(variance[at]) + 1e-9;
      double spare = (host.capacity() - mean[at]) / deviation;
      unserved +=
          deviation * (NORMAL.density(spare) - spare * NORMAL.cumulativeProbability(-spare));
    }
    double price = cluster.shortagePenalty() - (host.peakWatts() - host.idleWatts());
    return hosts * host.wakingWatts() + price * unserved / host.capacity();
  }
}
