package dev.edgewise.algorithms.ondisc.offline;

import java.util.Arrays;

/** One edge server's time, cut into slots of unequal length. The last slot is endless and free. */
final class Timeline {
  final long[] starts;
  final double[] prices;

  /** How many ticks of each slot the jobs bought in this round. */
  final double[] sold;

  /** The starts rise, and the first is not after any job's arrival. */
  Timeline(long[] starts) {
    this.starts = starts;
    this.prices = new double[starts.length];
    this.sold = new double[starts.length];
  }

  /** The number of slots that can have a price, which is also the index of the endless one. */
  int pricedSlots() {
    return starts.length - 1;
  }

  long end(int slot) {
    return slot < pricedSlots() ? starts[slot + 1] : Long.MAX_VALUE;
  }

  double length(int slot) {
    return (double) (end(slot) - starts[slot]);
  }

  /** The fraction of the slot that lies before this time. */
  double shareBefore(int slot, long time) {
    return (double) (time - starts[slot]) / length(slot);
  }

  int slotAt(long time) {
    int found = Arrays.binarySearch(starts, time);
    return found >= 0 ? found : -found - 2;
  }

  double priceOfAllTime() {
    double total = 0;
    for (int slot = 0; slot < pricedSlots(); slot++) {
      total += prices[slot] * length(slot);
    }
    return total;
  }
}
