package dev.edgewise.learning.consolidation;

/**
 * A Markov chain over levels of utilisation, the level that it is at, its trend and its usual mean.
 * Immutable.
 */
public final class Chain {
  private final double[][] chances;
  private final double[] means;
  private final double[] variances;
  private final int current;
  private final Trend trend;
  private final Usual usual;

  /** Makes a chain that is known to be true, and so is trusted in full. */
  Chain(double[][] chances, double[] means, double[] variances, int current, Trend trend) {
    this(chances, means, variances, current, trend, Usual.UNKNOWN);
  }

  Chain(
      double[][] chances,
      double[] means,
      double[] variances,
      int current,
      Trend trend,
      Usual usual) {
    this.chances = chances;
    this.means = means;
    this.variances = variances;
    this.current = current;
    this.trend = trend;
    this.usual = usual;
  }

  int levels() {
    return means.length;
  }

  int current() {
    return current;
  }

  Trend trend() {
    return trend;
  }

  Usual usual() {
    return usual;
  }

  double chance(int from, int to) {
    return chances[from][to];
  }

  double mean(int level) {
    return means[level];
  }

  double variance(int level) {
    return variances[level];
  }

  /** Returns the chance of each level, for each of the coming slots. */
  double[][] ahead(int slots) {
    double[][] ahead = new double[slots][levels()];
    ahead[0] = chances[current].clone();
    for (int slot = 1; slot < slots; slot++) {
      for (int from = 0; from < levels(); from++) {
        for (int to = 0; to < levels(); to++) {
          ahead[slot][to] += ahead[slot - 1][from] * chances[from][to];
        }
      }
    }
    return ahead;
  }
}
