package dev.edgewise.learning.advice;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Remembers what met the deadline, and bars what is no larger than something that missed it. */
final class DeadlineGuard {
  private final List<Configuration> candidates;
  private final boolean[] tried;

  /** For each point, its passes less its misses. */
  private final int[] balance;

  private final List<Integer> missed = new ArrayList<>();
  private List<Integer> tooSmall = List.of();

  DeadlineGuard(List<Configuration> candidates) {
    this.candidates = candidates;
    this.tried = new boolean[candidates.size()];
    this.balance = new int[candidates.size()];
  }

  void record(int point, boolean passed) {
    boolean known = tried[point] && trusts(point) == passed;
    tried[point] = true;
    balance[point] += passed ? 1 : -1;
    if (!known) {
      missed.remove((Integer) point);
      if (!trusts(point)) {
        missed.add(point);
      }
      tooSmall = missed.stream().filter(this::nothingSmallerPasses).toList();
    }
  }

  boolean trusts(int point) {
    return balance[point] > 0;
  }

  int[] allowed(int[] points) {
    int[] allowed = new int[points.length];
    int count = 0;
    for (int point : points) {
      if (tried[point] ? trusts(point) : !barred(point)) {
        allowed[count++] = point;
      }
    }
    return Arrays.copyOf(allowed, count);
  }

  private boolean barred(int point) {
    for (int limit : tooSmall) {
      if (noLarger(point, limit)) {
        return true;
      }
    }
    return false;
  }

  // If a smaller configuration met the deadline, this one did not miss it for being too small.
  private boolean nothingSmallerPasses(int point) {
    for (int other = 0; other < balance.length; other++) {
      if (trusts(other) && noLarger(other, point)) {
        return false;
      }
    }
    return true;
  }

  private boolean noLarger(int point, int than) {
    return candidates.get(point).vcpus() <= candidates.get(than).vcpus()
        && candidates.get(point).memoryGib() <= candidates.get(than).memoryGib();
  }
}
