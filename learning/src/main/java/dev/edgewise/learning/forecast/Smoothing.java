package dev.edgewise.learning.forecast;

/** Moves toward each sample by its gain, or by one over the count while that is more. */
final class Smoothing implements Predictor {
  private final double gain;
  private long count;
  private double level;

  /** A gain of zero gives the mean of all samples. */
  Smoothing(double gain) {
    this.gain = gain;
  }

  @Override
  public double next(Recent samples) {
    level += Math.max(gain, 1.0 / (double) ++count) * (samples.ago(0) - level);
    return level;
  }
}
