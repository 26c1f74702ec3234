package dev.edgewise.learning.advice.internal;

/**
 * A number that steers a search. The shipped values are what {@code benchmarks/run AdviceConstants}
 * chooses, and that command fails if they differ.
 */
public enum Constant {
  /** CherryPick stops early when no trial is expected to improve the score by this share. */
  WORTHWHILE_GAIN(0.002),
  /** How far above the best a log score may be before the model flattens it. */
  FLATTEN_FROM(1),
  /** The kernels' typical length scale, in the unit cube. */
  LENGTH_SCALE(1),

  /** Keeps a few similar scores from making the model sure of everything. */
  LEAST_VARIANCE(0.09),
  /** The power of the price per vCPU to which a score is expected to be proportional. */
  PRICE_POWER(1),
  /** The same for the number of vCPUs. */
  SIZE_POWER(0.1),
  /** How much a machine's size counts in the distance between configurations. */
  MACHINE_SIZE_WEIGHT(0.5),
  /** The same for the memory of all the machines together. */
  TOTAL_MEMORY_WEIGHT(1),
  /** The trials that CherryPick makes before it follows its model. */
  SPREAD_TRIALS(3),

  /** The past workloads that vote in Scout. */
  NEIGHBOURS(15),
  /** The share of their votes that a move needs. */
  VOTE_SHARE(0.1),
  /** The factor under the root of Micky's confidence bound, which is 2 in UCB1. */
  BOUND_FACTOR(0.25),
  /** The chance that SmartYARN explores in its first run. */
  EXPLORATION(0.2),
  /** From 0 to 1: how far SmartYARN raises an untried point's reward towards the highest. */
  OPTIMISM(0);

  final double shipped;

  Constant(double shipped) {
    this.shipped = shipped;
  }
}
