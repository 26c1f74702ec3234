package dev.edgewise.algorithms.ondisc.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * One tenant's part of a {@link NodeSummary}.
 *
 * @param buckets in the order in which they run
 */
public record TenantLoad(String tenant, double share, List<Bucket> buckets) {
  /** Merges buckets of one rank, and sorts them. */
  static TenantLoad of(String tenant, double share, Collection<Bucket> unsorted) {
    if (unsorted.size() <= 1) {
      return new TenantLoad(tenant, share, List.copyOf(unsorted));
    }
    Map<Integer, Bucket> byRank = new TreeMap<>();
    unsorted.forEach(bucket -> byRank.merge(bucket.rank(), bucket, Bucket::plus));
    return new TenantLoad(tenant, share, List.copyOf(byRank.values()));
  }

  public long cpus() {
    long cpus = 0;
    for (Bucket bucket : buckets) {
      cpus += bucket.cpus();
    }
    return cpus;
  }

  double work() {
    double work = 0;
    for (Bucket bucket : buckets) {
      work += bucket.work();
    }
    return work;
  }

  TenantLoad plus(Bucket added) {
    List<Bucket> all = new ArrayList<>(buckets);
    all.add(added);
    return of(tenant, share, all);
  }

  /** Takes a job out of the bucket whose rank is nearest to its own. */
  TenantLoad minus(Bucket job) {
    List<Bucket> all = new ArrayList<>(buckets);
    buckets.stream()
        .min(Comparator.comparingInt(bucket -> Math.abs(bucket.rank() - job.rank())))
        .ifPresent(nearest -> all.set(all.indexOf(nearest), nearest.minus(job)));
    all.removeIf(bucket -> bucket.cpus() <= 0);
    return new TenantLoad(tenant, share, all);
  }

  /** Returns what is left once it has had so many cores for so long. */
  TenantLoad after(long elapsed, double cores) {
    List<Bucket> left = new ArrayList<>();
    double unspent = cores * (double) elapsed;
    for (Bucket bucket : buckets) {
      double spent =
          Math.min(unspent, Math.min(bucket.work(), (double) bucket.cpus() * (double) elapsed));
      unspent -= spent;
      if (spent <= 0) {
        left.add(bucket);
      } else if (spent < bucket.work()) {
        left.add(shrunk(bucket, 1 - spent / bucket.work(), cores));
      }
    }
    return of(tenant, share, left);
  }

  /** Jobs that run side by side all get shorter. Of more than that, some have ended. */
  private static Bucket shrunk(Bucket bucket, double part, double cores) {
    long cpus =
        Math.min(bucket.cpus(), (long) Math.ceil(Math.max(cores, part * (double) bucket.cpus())));
    double jobsLeft = (double) cpus / (double) bucket.cpus();
    return new Bucket(
        bucket.rank() + Bucket.rankOf(part / jobsLeft),
        cpus,
        part * bucket.work(),
        Math.max(1, Math.round(jobsLeft * (double) bucket.weight())));
  }
}
