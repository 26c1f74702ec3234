package dev.edgewise.algorithms.ondisc;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * A queue in a few numbers, from which another node can estimate a quote. Each bucket is treated as
 * one job, so the estimate is exact while no two jobs share a bucket.
 *
 * @param buckets the non-empty buckets, densest first
 */
public record QueueSummary(List<Bucket> buckets) {
  private static final Comparator<Bucket> DENSEST_FIRST =
      Comparator.comparingInt(Bucket::density).reversed();

  /**
   * The jobs of similar density.
   *
   * @param density the floor of twice the binary logarithm of weight over remaining work
   * @param work their remaining work
   * @param weight their weight
   */
  public record Bucket(int density, long work, long weight) {
    public Bucket {
      if (work < 1 || weight < 1) {
        throw new IllegalArgumentException(
            "a bucket's work %d and weight %d must be positive".formatted(work, weight));
      }
    }

    private static Bucket of(long weight, long work) {
      return new Bucket(Density.bucket(weight, work), work, weight);
    }
  }

  public QueueSummary {
    buckets =
        buckets.size() < 2 ? List.copyOf(buckets) : buckets.stream().sorted(DENSEST_FIRST).toList();
  }

  /** The summary once the server has worked for this long, densest first. */
  public QueueSummary after(long elapsed) {
    if (elapsed <= 0 || buckets.isEmpty()) {
      return this;
    }
    List<Bucket> left = new ArrayList<>();
    long unspent = elapsed;
    for (Bucket bucket : buckets) {
      long spent = Math.min(unspent, bucket.work());
      unspent -= spent;
      if (spent < bucket.work()) {
        left.add(spent == 0 ? bucket : Bucket.of(bucket.weight(), bucket.work() - spent));
      }
    }
    return new QueueSummary(left);
  }

  /** The summary with one more job. */
  public QueueSummary plus(long weight, long work) {
    Bucket added = Bucket.of(weight, work);
    List<Bucket> all = new ArrayList<>();
    for (Bucket bucket : buckets) {
      if (bucket.density() == added.density()) {
        added =
            new Bucket(
                added.density(),
                Saturating.add(added.work(), bucket.work()),
                Saturating.add(added.weight(), bucket.weight()));
      } else {
        all.add(bucket);
      }
    }
    all.add(added);
    return new QueueSummary(all);
  }

  /** Estimates the quote of a server that runs the highest residual density first. */
  public Quote quote(Demand demand) {
    long workAhead = 0;
    long weightBehind = 0;
    for (Bucket bucket : after(demand.upload()).buckets) {
      if (Density.compare(bucket.weight(), bucket.work(), demand.weight(), demand.work()) >= 0) {
        workAhead = Saturating.add(workAhead, bucket.work());
      } else {
        weightBehind = Saturating.add(weightBehind, bucket.weight());
      }
    }
    return Quote.of(demand, workAhead, Saturating.multiply(demand.work(), weightBehind), backlog());
  }

  /** All remaining work. */
  public long backlog() {
    long work = 0;
    for (Bucket bucket : buckets) {
      work = Saturating.add(work, bucket.work());
    }
    return work;
  }
}
