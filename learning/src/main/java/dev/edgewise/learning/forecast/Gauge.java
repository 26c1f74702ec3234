package dev.edgewise.learning.forecast;

import java.util.List;
import java.util.Optional;

/**
 * Forecasts a duration that is measured now and then, or thousands of times a second. Samples that
 * come within one period form one block of an {@link IntervalForecaster}, so the cost of the
 * ensembles is bounded by time. It is handed a monotonic clock.
 *
 * <p>Outliers are ignored. A sample far above the forecast is dropped unless another came shortly
 * before, and so is a first sample that is far above the second.
 */
public final class Gauge {
  private static final int OUTLIER_FACTOR = 8;
  private static final int SAMPLES_BETWEEN_OUTLIERS = 30;

  /** Enough to carry on after a restart: the latest blocks, oldest first. */
  public record Snapshot(List<Prediction> blocks, long samples) {}

  private final long period;
  private IntervalForecaster series = new IntervalForecaster();
  private Prediction latest = new Prediction(0, 0);
  private long samples;
  private long newestAt;
  private long blockEndsAt = Long.MIN_VALUE;
  private int samplesUntilCalm;

  public Gauge(long period) {
    this.period = period;
  }

  public Gauge(long period, Snapshot saved, long newestAt) {
    this(period);
    saved.blocks().forEach(series::restore);
    this.latest = series.predict();
    this.samples = series.blocks().isEmpty() ? 0 : Math.max(1, saved.samples());
    this.newestAt = newestAt;
  }

  public void observe(long now, double sample) {
    if (!Ensemble.isUsable(sample) || isLoneOutlier(sample)) {
      return;
    }
    if (samples == 1 && latest.mean() > OUTLIER_FACTOR * sample) {
      series = new IntervalForecaster();
      blockEndsAt = now;
    }
    series.observe(sample);
    samples++;
    newestAt = now;
    endBlockIfDue(now);
  }

  /** Is empty before the first sample. */
  public Optional<Outlook> read(long now) {
    endBlockIfDue(now);
    return samples == 0
        ? Optional.empty()
        : Optional.of(new Outlook(latest.mean(), latest.deviation(), now - newestAt, samples));
  }

  public Snapshot snapshot() {
    endBlock();
    return new Snapshot(List.copyOf(series.blocks()), samples);
  }

  private boolean isLoneOutlier(double sample) {
    boolean outlier = samples > 0 && sample > OUTLIER_FACTOR * (latest.mean() + latest.deviation());
    boolean lone = outlier && samplesUntilCalm == 0;
    samplesUntilCalm = outlier ? SAMPLES_BETWEEN_OUTLIERS : Math.max(0, samplesUntilCalm - 1);
    return lone;
  }

  private void endBlockIfDue(long now) {
    if (now >= blockEndsAt && endBlock()) {
      blockEndsAt = now + period;
    }
  }

  private boolean endBlock() {
    boolean ended = series.endBlock();
    if (ended) {
      latest = series.predict();
    }
    return ended;
  }
}
