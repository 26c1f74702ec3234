package dev.edgewise.loadtests.trace;

import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Progress;
import dev.edgewise.tables.output.Skipped;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Takes what a trace reader finds. It keeps the first few jobs in time order, and file order on
 * ties, without holding the rest. Records that cannot be used are counted by reason.
 */
public final class Earliest<T> {
  /** The most jobs that one replay takes. */
  public static final int MAX_JOBS = 5_000_000;

  private record Numbered<T>(T value, double time, long number) {}

  private final Comparator<Numbered<T>> order =
      Comparator.<Numbered<T>>comparingDouble(Numbered::time).thenComparingLong(Numbered::number);
  private final List<Numbered<T>> kept = new ArrayList<>();
  private final Map<String, Long> skipped = new TreeMap<>();
  private final int limit;
  private final Progress progress;
  private long rows;
  private long offered;

  public Earliest(int limit, Progress progress) {
    this.limit = limit;
    this.progress = progress;
  }

  /** Returns the row's number in the whole input, from 1. */
  public long countRow() {
    progress.report("reading rows", ++rows, 0);
    return rows;
  }

  public void skip(String reason) {
    skipped.merge(reason, 1L, Long::sum);
  }

  public Map<String, Long> skipped() {
    return skipped;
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

  /** Returns the same, but refuses a trace that has no usable job. */
  public List<T> usable(Path trace) {
    if (offered == 0) {
      String why = skipped.isEmpty() ? "" : "; skipped " + Skipped.reasons(skipped);
      throw new BadInputException(trace + ": the trace has no usable jobs" + why);
    }
    return inOrder();
  }

  private void trim() {
    kept.sort(order);
    kept.subList(Math.min(limit, kept.size()), kept.size()).clear();
  }
}
