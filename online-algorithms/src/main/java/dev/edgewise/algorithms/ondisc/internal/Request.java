package dev.edgewise.algorithms.ondisc.internal;

/**
 * All that a node's queue knows of a job.
 *
 * @param scale its running time on this node, in the host's unit, for a draw of 1 from its class
 */
public record Request(String tenant, long weight, Needs needs, SizeClass sizeClass, double scale) {
  /** Leaves room for sums of many times. */
  private static final double MAX_TIME = 0x1p60;

  /** Returns what a draw of 1 adds to its rank: core time over weight. */
  double costPerDraw() {
    return scale * needs.cpus() / (double) weight;
  }

  /** A job that cannot be paused cannot be tried for a while either, so its whole length counts. */
  double freshRank(SizeDistribution sizes) {
    return needs.preemptible() ? sizes.rank(0).value() : sizes.expectedLeft(0);
  }

  long time(double draw) {
    return Math.max(1, Math.round(Math.min(MAX_TIME, draw * scale)));
  }
}
