package dev.edgewise.learning.forecast;

/** What is expected of a quantity that is never negative, and how far off that usually is. */
public record Prediction(double mean, double deviation) {
  /** The most deviations that are worth adding to a mean. */
  public static final int MAX_CAUTION = 10;

  public static final double DEFAULT_CAUTION = 1;

  /**
   * Returns the mean plus this many deviations. A deviation counts as the mean at most, or a wild
   * spell would keep work, and with it the readings that clear its name, away from a server.
   */
  public double cautious(double caution) {
    return mean + caution * Math.min(deviation, mean);
  }
}
