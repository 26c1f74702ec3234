package dev.edgewise.learning.advice.internal;

import java.util.function.ToDoubleBiFunction;
import java.util.stream.DoubleStream;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.apache.commons.math3.linear.CholeskyDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.stat.StatUtils;
import org.apache.commons.math3.util.MathArrays;

/**
 * The arithmetic of Gaussian process regression, for one set of observed points. Vectors are
 * whitened once, so that many means and many new points can share a factorization.
 */
public final class GaussianProcess {
  private static final NormalDistribution NORMAL = new NormalDistribution(null, 0, 1);

  /** A normal belief about one value. */
  public record Belief(double mean, double variance) {
    public double chanceBelow(double limit) {
      return NORMAL.cumulativeProbability((limit - mean) / Math.sqrt(variance));
    }

    public double expectedImprovement(double best) {
      double deviation = Math.sqrt(variance);
      return (best - mean) * chanceBelow(best)
          + deviation * NORMAL.density((best - mean) / deviation);
    }

    /**
     * Returns the belief after the observations. Both vectors are whitened: this value's
     * covariances with them, and how far they were from their own prior means.
     */
    public Belief given(double[] covariances, double[] residuals) {
      return new Belief(
          mean + dot(covariances, residuals),
          Math.max(variance - dot(covariances, covariances), 1e-12));
    }
  }

  private final double[][] lower;

  /** The covariance is between the points of two indices, and each point has a noise variance. */
  public GaussianProcess(ToDoubleBiFunction<Integer, Integer> covariance, double[] noise) {
    double[][] matrix = new double[noise.length][noise.length];
    for (int i = 0; i < noise.length; i++) {
      for (int j = 0; j <= i; j++) {
        matrix[i][j] = covariance.applyAsDouble(i, j);
        matrix[j][i] = matrix[i][j];
      }
      matrix[i][i] += noise[i];
    }
    lower = new CholeskyDecomposition(MatrixUtils.createRealMatrix(matrix)).getL().getData();
  }

  /** Returns the Matern 5/2 correlation at a distance that is given in length scales. */
  public static double matern(double distance) {
    double a = Math.sqrt(5) * distance;
    return (1 + a + a * a / 3) * Math.exp(-a);
  }

  /** Turns the log likelihoods of rival models into shares that add up to 1. */
  public static double[] shares(double[] logLikelihoods) {
    double highest = StatUtils.max(logLikelihoods);
    return MathArrays.normalizeArray(
        DoubleStream.of(logLikelihoods).map(each -> Math.exp(each - highest)).toArray(), 1);
  }

  private static double dot(double[] left, double[] right) {
    double sum = 0;
    for (int i = 0; i < left.length; i++) {
      sum += left[i] * right[i];
    }
    return sum;
  }

  /** Solves a vector, with an entry for each point, through the covariance's Cholesky factor. */
  public double[] whiten(double[] values) {
    double[] solved = new double[values.length];
    for (int i = 0; i < solved.length; i++) {
      double rest = values[i];
      for (int j = 0; j < i; j++) {
        rest -= lower[i][j] * solved[j];
      }
      solved[i] = rest / lower[i][i];
    }
    return solved;
  }

  /** Returns the log likelihood of whitened residuals, but for a constant. */
  public double logLikelihood(double[] residuals) {
    double sum = -dot(residuals, residuals) / 2;
    for (int i = 0; i < lower.length; i++) {
      sum -= Math.log(lower[i][i]);
    }
    return sum;
  }
}
