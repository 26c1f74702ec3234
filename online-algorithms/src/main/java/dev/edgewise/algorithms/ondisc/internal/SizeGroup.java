package dev.edgewise.algorithms.ondisc.internal;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Waiting jobs that share a size distribution. Learning moves them all by one factor, so it leaves
 * their order alone, and takes no longer for many jobs than for one.
 */
final class SizeGroup<J> {
  private final SizeClass sizeClass;
  private final NavigableSet<QueuedJob<J>> jobs =
      new TreeSet<>(
          Comparator.<QueuedJob<J>>comparingDouble(job -> job.request.costPerDraw())
              .thenComparingLong(job -> job.arrival));

  /** The jobs as they would count for a draw of 1. */
  private final Map<Integer, Bucket> perDraw = new HashMap<>();

  private double rank;
  private double mean;

  SizeGroup(SizeClass sizeClass) {
    this.sizeClass = sizeClass;
  }

  void add(QueuedJob<J> job) {
    jobs.add(job);
    job.filedUnder = sizeClass; // An equal one, which its jobs can share.
    Bucket added = perDraw(job.request);
    perDraw.merge(added.rank(), added, Bucket::plus);
  }

  void remove(QueuedJob<J> job) {
    jobs.remove(job);
    Bucket gone = perDraw(job.request);
    perDraw.computeIfPresent(
        gone.rank(), (key, all) -> all.cpus() == gone.cpus() ? null : all.minus(gone));
  }

  /** Takes up what has been learned. The group must not be empty. */
  void update(SizeModel model) {
    SizeDistribution sizes = model.of(sizeClass);
    rank = first().request.freshRank(sizes);
    mean = sizes.expectedLeft(0);
  }

  boolean isEmpty() {
    return jobs.isEmpty();
  }

  QueuedJob<J> first() {
    return jobs.first();
  }

  double firstRank() {
    return rankOf(first());
  }

  double rankOf(QueuedJob<J> job) {
    return rank * job.request.costPerDraw();
  }

  /** Returns its jobs, best first. */
  Stream<QueuedJob<J>> jobs() {
    return jobs.stream();
  }

  void countInto(List<Bucket> buckets) {
    int shift = Bucket.rankOf(rank);
    perDraw
        .values()
        .forEach(
            each ->
                buckets.add(
                    new Bucket(
                        each.rank() + shift, each.cpus(), each.work() * mean, each.weight())));
  }

  private static Bucket perDraw(Request job) {
    int cpus = job.needs().cpus();
    return new Bucket(Bucket.rankOf(job.costPerDraw()), cpus, job.scale() * cpus, job.weight());
  }
}
