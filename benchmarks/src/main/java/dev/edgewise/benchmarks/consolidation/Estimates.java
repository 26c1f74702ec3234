package dev.edgewise.benchmarks.consolidation;

import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Each VM's mean and variance in a slot, from other slots of the trace and never from that one.
 *
 * @param ahead whether later slots count too, which no online policy could know
 * @param reach how many slots away a reading still counts for a VM's mean
 * @param caution a factor on the variances, for tails that are heavier than normal
 */
record Estimates(boolean ahead, int reach, double caution) {
  /** The sum over all VMs is less noisy than one VM, so it is taken from nearer slots. */
  private static final int REACH_OF_TOTAL = 8;

  double[] means(double[][] slots, int slot) {
    double[] means = average(slots, known(slots, slot, reach));
    double total = DoubleStream.of(average(slots, known(slots, slot, REACH_OF_TOTAL))).sum();
    double scale = total / (DoubleStream.of(means).sum() + 1e-9);
    return DoubleStream.of(means).map(mean -> scale * mean).toArray();
  }

  /** Takes half the squared steps between readings, which a slow drift does not inflate. */
  double[] variances(double[][] slots, int slot) {
    int[] known = known(slots, slot, slots.length);
    double[] variances = new double[slots[slot].length];
    for (int at = 1; at < known.length; at++) {
      for (int vm = 0; vm < variances.length; vm++) {
        double step = slots[known[at]][vm] - slots[known[at - 1]][vm];
        variances[vm] += caution * step * step / (2 * (known.length - 1));
      }
    }
    return variances;
  }

  private int[] known(double[][] slots, int slot, int within) {
    return IntStream.range(
            Math.max(0, slot - within), ahead ? Math.min(slots.length, slot + within + 1) : slot)
        .filter(other -> other != slot)
        .toArray();
  }

  private static double[] average(double[][] slots, int[] known) {
    double[] means = new double[slots[0].length];
    for (int slot : known) {
      for (int vm = 0; vm < means.length; vm++) {
        means[vm] += slots[slot][vm] / known.length;
      }
    }
    return means;
  }
}
