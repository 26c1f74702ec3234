package dev.edgewise.learning.forecast;

import java.util.ArrayList;
import java.util.List;

/**
 * Forecasts a whole interval. The caller cuts the samples into blocks of that length; one ensemble
 * follows the blocks' means and another their deviations. A sample costs a few additions, and only
 * the end of a block runs the ensembles.
 */
final class IntervalForecaster {
  private static final int LEAST_BLOCKS = 3;

  private final Ensemble means = new Ensemble();
  private final Ensemble deviations = new Ensemble();
  private final Moments all = new Moments();
  private Moments block = new Moments();

  /** Takes the next sample, and passes over one that is negative, infinite or not a number. */
  void observe(double sample) {
    if (Ensemble.isUsable(sample)) {
      all.add(sample);
      block.add(sample);
    }
  }

  /** Returns false if the block has no sample, and so goes on. */
  boolean endBlock() {
    if (block.isEmpty()) {
      return false;
    }
    learn(block.summary());
    block = new Moments();
    return true;
  }

  /**
   * Returns the next block's mean, and how far one of its samples should lie from that: the spread
   * within a block together with the error of the mean. Under three blocks, both are the plain
   * ones.
   */
  Prediction predict() {
    if (means.recent().size() < LEAST_BLOCKS) {
      return all.summary();
    }
    Prediction level = means.predict();
    return new Prediction(level.mean(), Math.hypot(level.deviation(), deviations.predict().mean()));
  }

  /** Returns the latest blocks, oldest first. */
  List<Prediction> blocks() {
    List<Prediction> blocks = new ArrayList<>();
    for (int ago = means.recent().size() - 1; ago >= 0; ago--) {
      blocks.add(new Prediction(means.recent().ago(ago), deviations.recent().ago(ago)));
    }
    return blocks;
  }

  void restore(Prediction saved) {
    if (Ensemble.isUsable(saved.mean()) && Ensemble.isUsable(saved.deviation())) {
      all.add(saved.mean());
      learn(saved);
    }
  }

  private void learn(Prediction ended) {
    means.observe(ended.mean());
    deviations.observe(ended.deviation());
  }
}
