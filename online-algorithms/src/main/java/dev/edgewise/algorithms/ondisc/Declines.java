package dev.edgewise.algorithms.ondisc;

/**
 * The rule against herding. Homes that read the same stale board pick the same server, so each
 * attempt carries its home's second-best quote, and a worker that is clearly worse sends it back.
 */
public final class Declines {
  /** How often one job may be declined; its next attempt must be accepted. */
  public static final int MAX_PER_JOB = 2;

  /** The margin that did best over the loads and board ages in {@code DeclinesTest}. */
  private static final int MARGIN_DIVISOR = 10;

  private Declines() {}

  /** Whether the worker's true cost exceeds the second-best one by more than a tenth. */
  public static boolean clearlyWorse(long trueCost, long secondBestCost) {
    return trueCost > Saturating.add(secondBestCost, secondBestCost / MARGIN_DIVISOR);
  }
}
