package dev.edgewise.learning.forecast;

/** What is expected of a quantity that is never negative, and how far off that usually is. */
public record Prediction(double mean, double deviation) {
  /** The most deviations that are worth adding to a mean. */
  public static final int MAX_CAUTION = 10;

  public static final double DEFAULT_CAUTION = 1;

  /**
   * Returns the mean plus this many deviations. The deviation is capped at the mean. Otherwise a
   * few erratic runs could keep all work off a server, and it would get no new samples to correct
   * its forecast.
   */
  public double cautious(double caution) {
    return mean + caution * Math.min(deviation, mean);
  }
}
