package dev.edgewise.learning.consolidation;

/**
 * A VM's usual utilisation, and how far its latest readings say anything beyond that. Many VMs only
 * scatter around a slowly moving mean. A chain or a trend finds patterns in such noise, and moves
 * that follow them are wasted.
 *
 * @param variance of the error of the forecast that blends the two, over a long time
 * @param products with {@code squares}, the faded sums of the least-squares fit of that blend
 */
public record Usual(int slots, double mean, double variance, double products, double squares) {
  static final int PARAMETERS = 5;
  static final Usual UNKNOWN = new Usual(0, 0, 0, 0, 0);

  private static final double MEAN_GAIN = 0.08;
  private static final double VARIANCE_GAIN = 0.01;
  private static final double FADE = 0.99;
  private static final int MAX_SLOTS = 1_000_000;

  /** The fit starts as if the latest readings had been of no use in this many slots. */
  private static final double DOUBT = 4;

  /** Takes a reading, and what the VM's chain and trend had forecast for it. */
  Usual after(double utilisation, double forecast) {
    if (slots == 0) {
      return new Usual(1, utilisation, 0, 0, 0);
    }
    double surprise = utilisation - mean;
    double lean = forecast - mean;
    double error = utilisation - blend(forecast);
    return new Usual(
        Math.min(MAX_SLOTS, slots + 1),
        mean + surprise * Math.max(MEAN_GAIN, 1.0 / (slots + 1)),
        variance + (error * error - variance) * Math.max(VARIANCE_GAIN, 1.0 / slots),
        FADE * products + surprise * lean,
        FADE * squares + lean * lean);
  }

  /** Returns 0 to go by the mean alone, and up to 1 to go by the chain and the trend alone. */
  double trust() {
    double evidence = squares + DOUBT * variance;
    return evidence > 0 ? Math.max(0, Math.min(1, products / evidence)) : 1;
  }

  double blend(double forecast) {
    return mean + trust() * (forecast - mean);
  }
}
