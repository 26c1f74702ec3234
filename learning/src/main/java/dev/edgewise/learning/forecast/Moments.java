package dev.edgewise.learning.forecast;

/** The mean and deviation of samples that are not kept, by Welford's method. */
final class Moments {
  private long count;
  private double mean;
  private double squares;

  void add(double sample) {
    double step = sample - mean;
    mean += step / (double) ++count;
    squares += step * (sample - mean);
  }

  boolean isEmpty() {
    return count == 0;
  }

  Prediction summary() {
    return new Prediction(mean, Math.sqrt(squares / (double) Math.max(1, count)));
  }
}
