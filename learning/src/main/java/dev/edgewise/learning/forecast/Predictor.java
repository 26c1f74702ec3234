package dev.edgewise.learning.forecast;

/** A rule for the next sample of one series. */
interface Predictor {
  /** Is called once for each sample, which is the newest of these. */
  double next(Recent samples);
}
