package dev.edgewise.learning.forecast;

import java.util.List;
import java.util.Optional;

/**
 * A forecast with what is known of its quality.
 *
 * @param age the time since its newest sample, in the unit of the caller's clock
 * @param samples how many it rests on; zero for an assumption
 */
public record Outlook(double mean, double deviation, long age, long samples) {
  public static Outlook assumed(double value) {
    return new Outlook(value, 0, 0, 0);
  }

  public static Optional<Outlook> average(List<Outlook> several) {
    return several.stream().reduce(Outlook::plus).map(sum -> sum.times(1.0 / several.size()));
  }

  public boolean measured() {
    return samples > 0;
  }

  /** See {@link Prediction#cautious}. */
  public double cautious(double caution) {
    return new Prediction(mean, deviation).cautious(caution);
  }

  /** Returns what one unit of caution adds to the mean. */
  public double doubt() {
    return cautious(1) - mean;
  }

  public Outlook times(double factor) {
    return new Outlook(mean * factor, deviation * factor, age, samples);
  }

  public Outlook olderBy(long time) {
    return new Outlook(mean, deviation, age + time, samples);
  }

  /** Returns the sum of two quantities that may well err together. It is as old as the older. */
  public Outlook plus(Outlook other) {
    return new Outlook(
        mean + other.mean,
        deviation + other.deviation,
        Math.max(measured() ? age : 0, other.measured() ? other.age : 0),
        Math.max(samples, other.samples));
  }
}
