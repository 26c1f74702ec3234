package dev.edgewise.algorithms.ondisc.offline;

import java.util.Arrays;

/** One edge server's time, cut into periods of unequal length. The last is endless and free. */
final class Timeline {
  final long[] starts;
  final double[] prices;

  /** How often each tick can be sold, which is the server's number of slots. */
  final int capacity;

  /** How many ticks of each period the jobs bought in this round. */
  final double[] sold;

  /** The starts rise, and the first is not after any job's arrival. */
  Timeline(long[] starts, int capacity) {
    this.starts = starts;
    this.capacity = capacity;
    this.prices = new double[starts.length];
    this.sold = new double[starts.length];
  }

  /** The number of periods that can have a price, which is also the index of the endless one. */
  int pricedPeriods() {
    return starts.length - 1;
  }

  long end(int period) {
    return period < pricedPeriods() ? starts[period + 1] : Long.MAX_VALUE;
  }

  double length(int period) {
    return (double) (end(period) - starts[period]);
  }

  /** The fraction of the period that lies before this time. */
  double shareBefore(int period, long time) {
    return (double) (time - starts[period]) / length(period);
  }

  int periodAt(long time) {
    int found = Arrays.binarySearch(starts, time);
    return found >= 0 ? found : -found - 2;
  }

  double priceOfAllTime() {
    double total = 0;
    for (int period = 0; period < pricedPeriods(); period++) {
      total += prices[period] * length(period);
    }
    return total * capacity;
  }
}
