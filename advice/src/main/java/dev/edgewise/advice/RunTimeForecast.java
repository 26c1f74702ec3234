package dev.edgewise.advice;

import dev.edgewise.learning.advice.internal.GaussianProcess.Belief;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** How long one more run will take if it completes: a mixture of beliefs about the logarithm. */
public final class RunTimeForecast {
  /** No run takes e to the power of this many seconds, or of minus as many. */
  private static final double LOG_LIMIT = 60;

  record Part(double share, Belief logSeconds) {}

  private final List<Part> parts;

  RunTimeForecast(List<Part> parts) {
    this.parts = parts;
  }

  public double chanceWithin(double seconds) {
    return chanceBelow(Math.log(seconds));
  }

  /** Returns the seconds within which a run ends with this chance. */
  public double quantile(double chance) {
    double low = -LOG_LIMIT;
    double high = LOG_LIMIT;
    while (high - low > 1e-4) {
      double middle = (low + high) / 2;
      if (chanceBelow(middle) < chance) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return Math.exp((low + high) / 2);
  }

  /** Returns the geometric mean, which is far quicker to find than the median. */
  double typicalSeconds() {
    return Math.exp(weighted(Belief::mean));
  }

  private double chanceBelow(double logSeconds) {
    return weighted(belief -> belief.chanceBelow(logSeconds));
  }

  private double weighted(ToDoubleFunction<Belief> measure) {
    return parts.stream()
            .mapToDouble(part -> part.share() * measure.applyAsDouble(part.logSeconds()))
            .sum()
        / parts.stream().mapToDouble(Part::share).sum();
  }
}
