package dev.edgewise.algorithms.ondisc.internal;

import java.util.Arrays;

/** Gives jobs, in the order of their ranks, each the core that is free first. */
final class ListSchedule {
  /** Jobs further back than this many for each core are spread over the cores evenly. */
  private static final int ROUNDS_PLACED_SINGLY = 3;

  private final double[] freeAt;
  private double spread;
  private long singlesLeft;
  private double cost;

  /** Takes the sorted times at which the cores are free. */
  ListSchedule(double[] freeAt) {
    this.freeAt = freeAt;
    this.singlesLeft = (long) ROUNDS_PLACED_SINGLY * freeAt.length;
  }

  /** Returns a copy whose cost starts from zero. */
  ListSchedule fork() {
    ListSchedule copy = new ListSchedule(freeAt.clone());
    copy.spread = spread;
    copy.singlesLeft = singlesLeft;
    return copy;
  }

  /** Returns the weighted waiting time of the buckets added. */
  double cost() {
    return cost;
  }

  void add(Bucket bucket) {
    double size = bucket.work() / (double) bucket.cpus();
    double weight = (double) bucket.weight() / (double) bucket.cpus();
    long singles = Math.min(singlesLeft, bucket.cpus());
    singlesLeft -= singles;
    for (long job = 0; job < singles; job++) {
      cost += weight * place(1, size);
    }
    double rest = (double) (bucket.cpus() - singles);
    if (rest > 0) {
      double total = 0;
      for (double time : freeAt) {
        total += time;
      }
      cost += rest * weight * (spread + (total + (rest - 1) / 2 * size) / freeAt.length);
      spread += rest * size / freeAt.length;
    }
  }

  /** Adds one job, and returns when it starts. */
  double place(int cpus, double size) {
    double start = freeAt[cpus - 1];
    int found = Arrays.binarySearch(freeAt, cpus, freeAt.length, start + size);
    int end = found >= 0 ? found : -found - 1;
    System.arraycopy(freeAt, cpus, freeAt, 0, end - cpus);
    Arrays.fill(freeAt, end - cpus, end, start + size);
    return spread + start;
  }
}
