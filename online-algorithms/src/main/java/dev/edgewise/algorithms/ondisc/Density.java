package dev.edgewise.algorithms.ondisc;

/** Weight per unit of remaining work. */
final class Density {
  private Density() {}

  /** Compares two densities exactly, by cross-multiplying into 128 bits. */
  static int compare(long weightA, long workA, long weightB, long workB) {
    int high = Long.compare(Math.multiplyHigh(weightA, workB), Math.multiplyHigh(weightB, workA));
    return high != 0 ? high : Long.compareUnsigned(weightA * workB, weightB * workA);
  }

  /** The floor of twice the binary logarithm, so a bucket spans a factor of the root of two. */
  static int bucket(long weight, long work) {
    double density = (double) weight / (double) work;
    return Math.getExponent(density * density);
  }
}
