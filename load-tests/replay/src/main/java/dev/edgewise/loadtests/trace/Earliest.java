package dev.edgewise.loadtests.trace;

import dev.edgewise.tables.input.BadInputException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Keeps the first few records in time order, and file order on ties, without holding the rest. */
public final class Earliest<T> {
  /** The most jobs that one replay takes. */
  public static final int MAX_JOBS = 5_000_000;

  private record Numbered<T>(T value, double time, long number) {}

  private final Comparator<Numbered<T>> order =
      Comparator.<Numbered<T>>comparingDouble(Numbered::time).thenComparingLong(Numbered::number);
  private final List<Numbered<T>> kept = new ArrayList<>();
  private final int limit;
  private long offered;

  public Earliest(int limit) {
    this.limit = limit;
  }

  public void offer(T value, double time) {
    kept.add(new Numbered<>(value, time, offered++));
    if (limit > MAX_JOBS && kept.size() > MAX_JOBS) {
      throw new BadInputException(
          "the trace has over %d jobs; take fewer with --limit".formatted(MAX_JOBS));
    }
    if (kept.size() >= 2L * limit) {
      trim();
    }
  }

  public long offered() {
    return offered;
  }

  public List<T> inOrder() {
    trim();
    return kept.stream().map(Numbered::value).toList();
  }

  private void trim() {
    kept.sort(order);
    kept.subList(Math.min(limit, kept.size()), kept.size()).clear();
  }
}
