package dev.edgewise.learning.forecast;

/**
 * Expects a rise or a fall to go on: by an amount after a rise, and by a share after a fall. Both
 * follow the steps seen, and shrink once the series is past its recent mean, where it may turn. Our
 * reconstruction of the predictor of Yang, Foster and Schopf (IPDPS 2003).
 */
final class Tendency implements Predictor {
  private static final int WINDOW = 20;

  private double increment = 0.1;
  private double decrement = 0.05;

  @Override
  public double next(Recent samples) {
    double now = samples.ago(0);
    double before = samples.ago(1);
    if (now > before) {
      increment = adapt(increment, now - before, samples, 1);
      return now + increment;
    }
    if (now < before) {
      decrement = adapt(decrement, (before - now) / before, samples, -1);
      return now * (1 - decrement);
    }
    return now;
  }

  private static double adapt(double step, double seen, Recent samples, int direction) {
    double halfway = (step + seen) / 2;
    boolean pastTheMean = direction * (samples.ago(0) - samples.mean(WINDOW)) > 0;
    return pastTheMean
        ? Math.min(halfway, step * samples.shareBeyondNewest(WINDOW, direction))
        : halfway;
  }
}
