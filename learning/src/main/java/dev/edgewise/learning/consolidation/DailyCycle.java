package dev.edgewise.learning.consolidation;

import java.util.SplittableRandom;

/** Generated demand that rises and falls with the day, in slots of five minutes. */
public final class DailyCycle {
  public static final int SLOTS_PER_DAY = 288;

  private DailyCycle() {}

  /**
   * Returns each VM's utilisation by slot. A VM follows a sine from 5-20% at night to 30-80% by
   * day, with its peak within two hours of the common one, and autocorrelated noise with the given
   * deviation. The seed also picks the time of day at the start.
   */
  public static double[][] generate(int vms, int slots, double deviation, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    double start = random.nextDouble();
    double[][] demand = new double[slots][vms];
    for (int vm = 0; vm < vms; vm++) {
      SplittableRandom own = random.split();
      double night = own.nextDouble(0.05, 0.2);
      double day = own.nextDouble(0.3, 0.8);
      double phase = start + own.nextDouble(-2, 2) / 24;
      double noise = 0;
      for (int slot = 0; slot < slots; slot++) {
        double height = (1 - Math.cos(2 * Math.PI * (phase + (double) slot / SLOTS_PER_DAY))) / 2;
        noise = 0.6 * noise + 0.8 * deviation * own.nextGaussian();
        demand[slot][vm] = Math.max(0, Math.min(1, night + (day - night) * height + noise));
      }
    }
    return demand;
  }
}
