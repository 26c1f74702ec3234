package dev.edgewise.learning.consolidation;

/** A VM's smoothed utilisation and its change per slot, by Holt's method, and their error. */
public record Trend(double height, double slope, double variance) {
  private static final double HEIGHT_GAIN = 0.5;
  private static final double SLOPE_GAIN = 0.08;
  private static final double VARIANCE_GAIN = 0.05;

  static Trend flat(double utilisation) {
    return new Trend(utilisation, 0, 0);
  }

  Trend after(double utilisation) {
    double error = utilisation - in(1);
    return new Trend(
        in(1) + HEIGHT_GAIN * error,
        slope + SLOPE_GAIN * HEIGHT_GAIN * error,
        variance + VARIANCE_GAIN * (error * error - variance));
  }

  /** Not clipped at 0, which would bias a sum over many idle VMs upward. */
  double in(int slots) {
    return height + slope * slots;
  }
}
