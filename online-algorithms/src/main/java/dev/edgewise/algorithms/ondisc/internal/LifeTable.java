package dev.edgewise.algorithms.ondisc.internal;

import java.util.Arrays;

/**
 * For each bin of a grid, how many recent jobs of one group reached it and how many ended in it.
 */
final class LifeTable {
  /** An ending is spread over its neighbours, as the next job will not take the very same time. */
  private static final double[] SPREAD = {1 / 9.0, 2 / 9.0, 3 / 9.0, 2 / 9.0, 1 / 9.0};

  private static final int REACH = SPREAD.length / 2;

  private final double forgetting;
  private float[] reached = {};
  private float[] ended = {};
  private long changes;

  /** Each bin counts about so many of the last jobs that reached it. */
  LifeTable(double memory) {
    this.forgetting = 1 / memory;
  }

  /** Counts a job that went from one bin to another. The last bins wait for its next report. */
  void add(int from, int to, boolean endedThere) {
    changes++;
    if (reached.length <= to + REACH) {
      reached = Arrays.copyOf(reached, to + REACH + 1);
      ended = Arrays.copyOf(ended, reached.length);
    }
    for (int bin = Math.max(0, from - REACH); bin < to - REACH; bin++) {
      count(bin, 1, 0);
    }
    double alive = 1;
    for (int step = Math.max(0, REACH - to); endedThere && step < SPREAD.length; step++) {
      count(to - REACH + step, alive, SPREAD[step]);
      alive -= SPREAD[step];
    }
  }

  /** Turns a wider group's hazards, which count as so many jobs, into this group's. */
  void refine(double[] hazards, double priorJobs) {
    for (int bin = 0; bin < Math.min(reached.length, hazards.length); bin++) {
      hazards[bin] = (ended[bin] + priorJobs * hazards[bin]) / (reached[bin] + priorJobs);
    }
  }

  long changes() {
    return changes;
  }

  private void count(int bin, double reaching, double ending) {
    double kept = 1 - forgetting * reaching;
    reached[bin] = (float) (reached[bin] * kept + reaching);
    ended[bin] = (float) (ended[bin] * kept + ending);
  }
}
