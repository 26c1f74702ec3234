package dev.edgewise.learning.advice;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.apache.commons.math3.linear.ArrayRealVector;
import org.apache.commons.math3.linear.CholeskyDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.RealVector;
import org.apache.commons.math3.stat.StatUtils;
import org.apache.commons.math3.util.MathArrays;

/** Regression with a Matern 5/2 kernel, whose length scale is chosen by marginal likelihood. */
final class GaussianProcess {
  private static final double[] LENGTH_SCALES = {0.5, 1, 2};

  /** Values are logarithms, so this is a noise of 5% between runs. */
  private static final double NOISE_VARIANCE = 0.0025;

  /** Keeps a few similar values from making the model sure of everything. */
  private static final double LEAST_VARIANCE = 0.09;

  private static final NormalDistribution NORMAL = new NormalDistribution(null, 0, 1);

  /** A normal belief about one value. */
  record Belief(double mean, double deviation) {
    double chanceBelow(double limit) {
      return NORMAL.cumulativeProbability((limit - mean) / deviation);
    }

    double expectedImprovement(double best) {
      return (best - mean) * chanceBelow(best)
          + deviation * NORMAL.density((best - mean) / deviation);
    }
  }

  private final List<double[]> points;
  private final double lengthScale;
  private final double mean;
  private final double variance;
  private final RealMatrix lower;

  /** The centred values, solved through {@link #lower}. */
  private final RealVector whitened;

  private GaussianProcess(List<double[]> points, double[] values, double lengthScale) {
    this.points = points;
    this.lengthScale = lengthScale;
    this.mean = StatUtils.mean(values);
    this.variance = Math.max(StatUtils.populationVariance(values), LEAST_VARIANCE);
    double[][] covariance = points.stream().map(this::covariances).toArray(double[][]::new);
    for (int i = 0; i < covariance.length; i++) {
      covariance[i][i] += NOISE_VARIANCE;
    }
    this.lower = new CholeskyDecomposition(MatrixUtils.createRealMatrix(covariance)).getL();
    this.whitened = whiten(DoubleStream.of(values).map(value -> value - mean).toArray());
  }

  static GaussianProcess fit(List<double[]> points, double[] values) {
    return DoubleStream.of(LENGTH_SCALES)
        .mapToObj(scale -> new GaussianProcess(points, values, scale))
        .max(Comparator.comparingDouble(GaussianProcess::logLikelihood))
        .orElseThrow();
  }

  /** Returns the correlation at a distance that is given in length scales. */
  static double matern(double distance) {
    double a = Math.sqrt(5) * distance;
    return (1 + a + a * a / 3) * Math.exp(-a);
  }

  Belief at(double[] point) {
    RealVector weights = whiten(covariances(point));
    return new Belief(
        mean + weights.dotProduct(whitened),
        Math.sqrt(Math.max(variance - weights.dotProduct(weights), 1e-12)));
  }

  private double logLikelihood() {
    return -whitened.dotProduct(whitened) / 2
        - IntStream.range(0, points.size()).mapToDouble(i -> Math.log(lower.getEntry(i, i))).sum();
  }

  private double[] covariances(double[] point) {
    double[] covariances = new double[points.size()];
    Arrays.setAll(
        covariances,
        i -> variance * matern(MathArrays.distance(point, points.get(i)) / lengthScale));
    return covariances;
  }

  private RealVector whiten(double[] values) {
    RealVector solved = new ArrayRealVector(values, false);
    MatrixUtils.solveLowerTriangularSystem(lower, solved);
    return solved;
  }
}
