package dev.edgewise.algorithms.ondisc.internal;

import java.util.Arrays;

/** Bins of equal width on a logarithmic scale. The first reaches down to zero. */
final class SizeGrid {
  /** From one unit of time to over 10^15. */
  static final SizeGrid TIMES = new SizeGrid(0, 52, 4);

  /** Finer, since a good estimate is off by a few percent. */
  static final SizeGrid FACTORS = new SizeGrid(-14, 16, 8);

  private final double[] upperEdges;

  private SizeGrid(int lowestOctave, int highestOctave, int binsPerOctave) {
    upperEdges = new double[(highestOctave - lowestOctave) * binsPerOctave + 1];
    Arrays.setAll(
        upperEdges, bin -> StrictMath.pow(2, lowestOctave + (double) bin / binsPerOctave));
  }

  static SizeGrid of(SizeClass.Scale scale) {
    return scale == SizeClass.Scale.SLOWNESS ? TIMES : FACTORS;
  }

  int bins() {
    return upperEdges.length;
  }

  double lower(int bin) {
    return bin == 0 ? 0 : upperEdges[bin - 1];
  }

  double upper(int bin) {
    return upperEdges[bin];
  }

  /**
   * Returns the bin that a job of this age is in, which is {@link #bins} if it is past them all.
   */
  int binOf(double age) {
    int found = Arrays.binarySearch(upperEdges, age);
    return found >= 0 ? found + 1 : -found - 1;
  }
}
