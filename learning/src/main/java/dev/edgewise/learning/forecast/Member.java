package dev.edgewise.learning.forecast;

/** The predictors of an {@link Ensemble}. On equal errors the earlier one leads. */
public enum Member {
  MEAN("mean"),
  LAST("last"),
  MEAN_5("mean-5"),
  MEAN_11("mean-11"),
  MEAN_31("mean-31"),
  MEDIAN_5("median-5"),
  MEDIAN_11("median-11"),
  MEDIAN_31("median-31"),
  TRIMMED_31("trimmed-31"),
  SMOOTH_5("smooth-0.05"),
  SMOOTH_10("smooth-0.1"),
  SMOOTH_30("smooth-0.3"),
  SMOOTH_50("smooth-0.5"),
  SMOOTH_90("smooth-0.9"),
  TENDENCY("tendency");

  private final String label;

  Member(String label) {
    this.label = label;
  }

  public String label() {
    return label;
  }

  Predictor newPredictor() {
    return switch (this) {
      case MEAN -> new Smoothing(0);
      case LAST -> samples -> samples.ago(0);
      case MEAN_5 -> samples -> samples.mean(5);
      case MEAN_11 -> samples -> samples.mean(11);
      case MEAN_31 -> samples -> samples.mean(31);
      case MEDIAN_5 -> samples -> samples.median(5);
      case MEDIAN_11 -> samples -> samples.median(11);
      case MEDIAN_31 -> samples -> samples.median(31);
      case TRIMMED_31 -> samples -> samples.trimmedMean(0.15);
      case SMOOTH_5 -> new Smoothing(0.05);
      case SMOOTH_10 -> new Smoothing(0.1);
      case SMOOTH_30 -> new Smoothing(0.3);
      case SMOOTH_50 -> new Smoothing(0.5);
      case SMOOTH_90 -> new Smoothing(0.9);
      case TENDENCY -> new Tendency();
    };
  }
}
