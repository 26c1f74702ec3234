package dev.edgewise.learning.advice;

import dev.edgewise.learning.advice.internal.Constant;
import dev.edgewise.learning.advice.internal.Constants;
import dev.edgewise.learning.advice.internal.GaussianProcess;
import dev.edgewise.learning.advice.internal.GaussianProcess.Belief;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;

/**
 * What some trials say of every configuration's log score. Ten trials cannot settle which features
 * matter, so it averages over kernels that weigh them differently, each by its likelihood.
 */
final class ScoreModel {
  private static final int KERNELS = 8;

  /** The standard deviation of the logarithm of a feature's weight, among the kernels. */
  private static final double WEIGHT_SPREAD = 0.8;

  /** A configuration's log score, less the best one, and the variance of its error. */
  record Observation(Configuration configuration, double excess, double noise) {}

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Fit(double[] weights, GaussianProcess process, double[] residuals) {}

  private final Features features;
  private final Constants constants;
  private final List<double[]> points;
  private final double level;
  private final double variance;
  private final List<Fit> fits;
  private final double[] shares;

  ScoreModel(Features features, List<Observation> seen, Constants constants, Random random) {
    this.features = features;
    this.constants = constants;
    points = seen.stream().map(each -> features.of(each.configuration())).toList();
    double[] values =
        seen.stream()
            .mapToDouble(each -> flattened(each.excess()) - expected(each.configuration()))
            .toArray();
    level = StatUtils.mean(values);
    variance =
        Math.max(StatUtils.populationVariance(values), constants.get(Constant.LEAST_VARIANCE));
    Arrays.setAll(values, i -> values[i] - level);
    double[] noise = seen.stream().mapToDouble(Observation::noise).toArray();
    fits = Stream.generate(() -> fit(weights(random), values, noise)).limit(KERNELS).toList();
    shares =
        GaussianProcess.shares(
            fits.stream()
                .mapToDouble(fit -> fit.process().logLikelihood(fit.residuals()))
                .toArray());
  }

  /** Returns the belief about a candidate's {@linkplain #flattened flattened} excess. */
  Belief at(Configuration candidate) {
    double[] point = features.of(candidate);
    Belief prior = new Belief(level + expected(candidate), 2 * variance);
    double[] covariances = new double[points.size()];
    double mean = 0;
    double square = 0;
    for (int k = 0; k < shares.length; k++) {
      Fit fit = fits.get(k);
      Arrays.setAll(covariances, i -> covariance(point, points.get(i), fit.weights()));
      Belief belief = prior.given(fit.process().whiten(covariances), fit.residuals());
      mean += shares[k] * belief.mean();
      square += shares[k] * (belief.variance() + belief.mean() * belief.mean());
    }
    return new Belief(mean, Math.max(square - mean * mean, 1e-12));
  }

  /**
   * Draws in a log score's excess over the best. How bad the bad configurations are does not
   * matter, and their cliffs would make the model unsure among the good ones.
   */
  double flattened(double excess) {
    double from = constants.get(Constant.FLATTEN_FROM);
    return excess <= 0 || Double.isInfinite(from) ? excess : from * Math.log1p(excess / from);
  }

  /** Before any trial, dear vCPUs and many of them are expected to score worse. */
  private double expected(Configuration each) {
    return constants.get(Constant.PRICE_POWER) * Math.log(each.pricePerHour() / each.vcpus())
        + constants.get(Constant.SIZE_POWER) * Math.log(each.vcpus());
  }

  private double[] weights(Random random) {
    double[] weights = new double[features.dimensions()];
    Arrays.setAll(
        weights,
        i ->
            Math.exp(WEIGHT_SPREAD * random.nextGaussian()) / constants.get(Constant.LENGTH_SCALE));
    weights[Features.MACHINE_SIZE] *= constants.get(Constant.MACHINE_SIZE_WEIGHT);
    weights[Features.TOTAL_MEMORY] *= constants.get(Constant.TOTAL_MEMORY_WEIGHT);
    return weights;
  }

  private Fit fit(double[] weights, double[] values, double[] noise) {
    GaussianProcess process =
        new GaussianProcess((i, j) -> covariance(points.get(i), points.get(j), weights), noise);
    return new Fit(weights, process, process.whiten(values));
  }

  private double covariance(double[] one, double[] other, double[] weights) {
    double squares = 0;
    for (int i = 0; i < weights.length; i++) {
      double apart = weights[i] * (one[i] - other[i]);
      squares += apart * apart;
    }
    // The 1 is for the level of all the scores, which the trials only estimate.
    return variance * (1 + GaussianProcess.matern(Math.sqrt(squares)));
  }
}
