package dev.edgewise.algorithms.ondisc.offline;

import dev.edgewise.algorithms.ondisc.model.Job;
import java.util.Arrays;
import java.util.List;

/**
 * Finds a job's cheapest way to buy server time: the inner loop of {@link PriceSearch}.
 *
 * <p>It walks the periods from the job's arrival and keeps the cheapest ticks seen. A tick priced
 * at or below the job's weight is never worth skipping, since that ends the job a tick later, so
 * only dearer ticks enter the heap. A job of several cpus buys like that many jobs that share its
 * weight, so all amounts here are for one cpu.
 */
final class PurchaseSearch {
  private static final int NO_PERIOD = -1;

  private final List<Timeline> timelines;

  // A max-heap by price, in parallel arrays because this loop is nearly all of a replay's time.
  private double[] heapPrices = new double[64];
  private int[] heapPeriods = new int[64];
  private long[] heapTicks = new long[64];
  private int heapSize;

  private double dearTicks;
  private double bill;
  private double leastOutlay;
  private int bestServer;
  private int bestLastPeriod;
  private long steps;

  /** A cloud has a timeline with no priced period. */
  PurchaseSearch(List<Timeline> timelines) {
    this.timelines = timelines;
  }

  /** The periods visited so far: a measure of effort that is the same on every machine. */
  long steps() {
    return steps;
  }

  /**
   * Adds the job's best purchase to the timelines' sales, and returns its waiting cost plus bill.
   */
  double buy(Job job, int likelyServer) {
    leastOutlay = Double.POSITIVE_INFINITY;
    walk(job, likelyServer, NO_PERIOD);
    for (int server = 0; server < timelines.size(); server++) {
      if (server != likelyServer
          && job.runsOn(server)
          && weightPerCpu(job) * (double) job.soloTime(server) < leastOutlay) {
        walk(job, server, NO_PERIOD);
      }
    }
    steps += timelines.size();
    walk(job, bestServer, bestLastPeriod);
    return leastOutlay * job.description().cpus();
  }

  static double weightPerCpu(Job job) {
    return (double) job.weight() / job.description().cpus();
  }

  /** Looks for a better purchase or, given the last period of the best one, makes it. */
  private void walk(Job job, int server, int lastPeriod) {
    Timeline timeline = timelines.get(server);
    boolean buying = lastPeriod != NO_PERIOD;
    double weight = weightPerCpu(job);
    double cpus = job.description().cpus();
    long time = job.arrival(server);
    long origin = job.release() - job.download().on(server);
    long missing = job.processing().on(server);
    double cheapBill = 0;
    heapSize = 0;
    dearTicks = 0;
    bill = 0;
    steps += 4;
    for (int period = timeline.periodAt(time); ; period++) {
      steps++;
      double price = timeline.prices[period];
      long length = timeline.end(period) - time;
      long bought = Math.min(missing, length);
      missing -= bought;
      bought += giveBack(price + weight, length - bought);
      if (period == lastPeriod) {
        timeline.sold[period] += cpus * (double) bought;
        for (int i = 0; i < heapSize; i++) {
          timeline.sold[heapPeriods[i]] += cpus * (double) heapTicks[i];
        }
        return;
      }
      if (!buying && missing == 0 && bought > 0) {
        double outlay = weight * (double) (time + bought - origin) + bill + price * (double) bought;
        if (outlay < leastOutlay) {
          leastOutlay = outlay;
          bestServer = server;
          bestLastPeriod = period;
        }
      }
      bought += giveBack(price, length - bought);
      bill += price * (double) bought;
      if (price <= weight) {
        cheapBill += price * (double) bought;
        timeline.sold[period] += buying ? cpus * (double) bought : 0;
      } else if (bought > 0) {
        push(price, period, bought);
      }
      time += length;
      // Each dear tick must be paid for or waited out, and either costs at least the weight.
      if (!buying
          && ((missing == 0 && heapSize == 0)
              || weight * ((double) (time - origin + missing) + dearTicks) + cheapBill
                  >= leastOutlay)) {
        return;
      }
    }
  }

  /**
   * Returns up to {@code most} ticks priced above {@code price}, dearest first, and counts them.
   */
  private long giveBack(double price, long most) {
    long returned = 0;
    while (returned < most && heapSize > 0 && heapPrices[0] > price) {
      long ticks = Math.min(heapTicks[0], most - returned);
      returned += ticks;
      bill -= heapPrices[0] * (double) ticks;
      heapTicks[0] -= ticks;
      if (heapTicks[0] == 0) {
        pop();
      }
    }
    dearTicks -= (double) returned;
    return returned;
  }

  private void push(double price, int period, long ticks) {
    if (heapSize == heapPrices.length) {
      heapPrices = Arrays.copyOf(heapPrices, 2 * heapSize);
      heapPeriods = Arrays.copyOf(heapPeriods, 2 * heapSize);
      heapTicks = Arrays.copyOf(heapTicks, 2 * heapSize);
    }
    int hole = heapSize++;
    while (hole > 0 && heapPrices[(hole - 1) / 2] < price) {
      move((hole - 1) / 2, hole);
      hole = (hole - 1) / 2;
    }
    heapPrices[hole] = price;
    heapPeriods[hole] = period;
    heapTicks[hole] = ticks;
    dearTicks += (double) ticks;
  }

  private void pop() {
    int last = --heapSize;
    int hole = 0;
    for (int child = 1; child < last; child = 2 * hole + 1) {
      if (child + 1 < last && heapPrices[child + 1] > heapPrices[child]) {
        child++;
      }
      if (heapPrices[child] <= heapPrices[last]) {
        break;
      }
      move(child, hole);
      hole = child;
      steps++;
    }
    move(last, hole);
  }

  private void move(int from, int to) {
    heapPrices[to] = heapPrices[from];
    heapPeriods[to] = heapPeriods[from];
    heapTicks[to] = heapTicks[from];
  }
}
