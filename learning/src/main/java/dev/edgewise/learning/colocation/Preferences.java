package dev.edgewise.learning.colocation;

import java.util.BitSet;
import java.util.List;
import java.util.stream.DoubleStream;

/**
 * A gradient bandit for each row, which is a job or a group, over the rows that may run beside it.
 */
public final class Preferences {
  private static final double RATE = 0.01;

  private final double rate;
  private final double[][] preferences;
  private final double[] meanGoodness;
  private final long[] samples;

  public Preferences(int rows) {
    this(new double[rows][rows], new double[rows], new long[rows], RATE);
  }

  Preferences(double[][] preferences, double[] meanGoodness, long[] samples, double rate) {
    this.preferences = preferences;
    this.meanGoodness = meanGoodness;
    this.samples = samples;
    this.rate = rate;
  }

  /**
   * Learns from a reading of a node, given the row of each job on it. A job that is alone teaches
   * nothing.
   */
  public void learn(List<Integer> together, Usage usage) {
    if (together.size() > 1 && !usage.idle()) {
      for (int job = 0; job < together.size(); job++) {
        BitSet partners = new BitSet();
        for (int other = 0; other < together.size(); other++) {
          if (other != job) {
            partners.set(together.get(other));
          }
        }
        update(together.get(job), partners, usage.goodness());
      }
    }
  }

  void update(int row, BitSet partners, double goodness) {
    double[] before = chances(row);
    meanGoodness[row] += (goodness - meanGoodness[row]) / (double) ++samples[row];
    double step = rate * (goodness - meanGoodness[row]);
    for (int partner = 0; partner < before.length; partner++) {
      preferences[row][partner] += step * ((partners.get(partner) ? 1 : 0) - before[partner]);
    }
  }

  /** Returns the chance with which this row would pick each as its partner. */
  public double[] chances(int row) {
    double highest = DoubleStream.of(preferences[row]).max().orElseThrow();
    double[] weights =
        DoubleStream.of(preferences[row])
            .map(preference -> StrictMath.exp(preference - highest))
            .toArray();
    double sum = DoubleStream.of(weights).sum();
    return DoubleStream.of(weights).map(weight -> weight / sum).toArray();
  }
}
