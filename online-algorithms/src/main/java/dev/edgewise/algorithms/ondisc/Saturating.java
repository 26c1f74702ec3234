package dev.edgewise.algorithms.ondisc;

/**
 * Arithmetic that sticks at the ends of {@code long}, so a huge cost never turns into a cheap one.
 */
final class Saturating {
  private Saturating() {}

  static long add(long a, long b) {
    long sum = a + b;
    if ((a < 0) == (b < 0) && (sum < 0) != (a < 0)) {
      return a < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
    return sum;
  }

  /** The product of two numbers that are not negative. */
  static long multiply(long a, long b) {
    long product = a * b;
    return Math.multiplyHigh(a, b) != 0 || product < 0 ? Long.MAX_VALUE : product;
  }
}
