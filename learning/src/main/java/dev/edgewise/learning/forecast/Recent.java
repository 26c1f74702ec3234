package dev.edgewise.learning.forecast;

import java.util.Arrays;

/** The latest samples of a series. Each question is about as many of them as there are. */
final class Recent {
  static final int CAPACITY = 31;

  private final double[] newestFirst = new double[CAPACITY];
  private int size;

  void add(double sample) {
    System.arraycopy(newestFirst, 0, newestFirst, 1, CAPACITY - 1);
    newestFirst[0] = sample;
    size = Math.min(size + 1, CAPACITY);
  }

  int size() {
    return size;
  }

  double ago(int steps) {
    return newestFirst[Math.min(steps, size - 1)];
  }

  double mean(int window) {
    return mean(newestFirst, 0, Math.min(window, size));
  }

  double median(int window) {
    double[] sorted = sorted(window);
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  double trimmedMean(double shareAtEachEnd) {
    int cut = (int) (size * shareAtEachEnd);
    return mean(sorted(size), cut, size - cut);
  }

  /** Returns the share that lies above the newest for a sign of 1, and below it for -1. */
  double shareBeyondNewest(int window, int sign) {
    int count = Math.min(window, size);
    int beyond = 0;
    for (int i = 1; i < count; i++) {
      beyond += sign * (newestFirst[i] - newestFirst[0]) > 0 ? 1 : 0;
    }
    return (double) beyond / count;
  }

  private double[] sorted(int window) {
    double[] copy = Arrays.copyOf(newestFirst, Math.min(window, size));
    Arrays.sort(copy);
    return copy;
  }

  // Summed as differences, so that the mean of a constant is exact.
  private static double mean(double[] values, int from, int to) {
    double sum = 0;
    for (int i = from; i < to; i++) {
      sum += values[i] - values[from];
    }
    return values[from] + sum / (to - from);
  }
}
