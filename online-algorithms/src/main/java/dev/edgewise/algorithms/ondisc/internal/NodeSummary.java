package dev.edgewise.algorithms.ondisc.internal;

import dev.edgewise.algorithms.ondisc.QueueSummary;
import dev.edgewise.algorithms.ondisc.Quote;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A node's queue in a few numbers, from which any node can quote it. Times are in the host's unit.
 *
 * @param held for each core that no pause can free, how long that should last
 */
public record NodeSummary(int slots, List<Long> held, GpuQueue gpus, List<TenantLoad> tenants) {
  /**
   * Returns OnDisc's quote, for the cores that the job's tenant can count on: the job's own wait,
   * and what it adds to that of the tenant's other jobs.
   */
  public Quote quote(JobLoad job, long upload, long download) {
    return after(upload).quoteOnArrival(job, upload, download);
  }

  /** Returns the summary once the node has worked for this long. */
  public NodeSummary after(long elapsed) {
    if (elapsed <= 0 || (held.isEmpty() && tenants.isEmpty() && gpus.freeIn().isEmpty())) {
      return this;
    }
    double open = slots;
    List<Long> stillHeld = new ArrayList<>();
    for (long time : held) {
      open -= Math.min(1, (double) time / (double) elapsed);
      if (time > elapsed) {
        stillHeld.add(time - elapsed);
      }
    }
    double perShare = coresPerShare(tenants, Math.max(0, open));
    List<TenantLoad> left = new ArrayList<>();
    for (TenantLoad tenant : tenants) {
      TenantLoad rest =
          tenant.after(elapsed, Math.min(Math.max(0, open), perShare * tenant.share()));
      if (!rest.buckets().isEmpty()) {
        left.add(rest);
      }
    }
    return new NodeSummary(slots, stillHeld, gpus.after(elapsed), left);
  }

  public NodeSummary plus(JobLoad job) {
    return with(ownOf(job).plus(job.bucket()), gpus.plus(job));
  }

  public NodeSummary minus(JobLoad job) {
    return with(ownOf(job).minus(job.bucket()), gpus.minus(job));
  }

  /** Returns it with what the queue does not know: more cores that are held, and the GPUs. */
  public NodeSummary beside(Collection<Long> alsoHeld, GpuQueue devices) {
    return new NodeSummary(
        slots,
        alsoHeld.isEmpty()
            ? held
            : Stream.concat(held.stream(), alsoHeld.stream())
                .sorted(Comparator.reverseOrder())
                .limit(slots)
                .toList(),
        devices,
        tenants);
  }

  /** Returns whether a core has nothing to do. */
  public boolean hasIdleCore() {
    return demand() < slots;
  }

  /** Returns the expected work for each core. */
  public long backlog() {
    double work = 0;
    for (long time : held) {
      work += (double) time;
    }
    for (TenantLoad tenant : tenants) {
      work += tenant.work();
    }
    return Math.round(work / slots);
  }

  /** Returns how long it is until the first job should end, or {@link Long#MAX_VALUE}. */
  public long untilFirstEnd() {
    return LongStream.concat(
            held.stream().mapToLong(Long::longValue),
            tenants.stream()
                .flatMap(tenant -> tenant.buckets().stream().limit(slots))
                .mapToLong(bucket -> Math.round(bucket.work() / (double) bucket.cpus())))
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /** Returns one slot's part of the work that is not held, were the jobs dealt out to the slots. */
  public QueueSummary ofSlot(int slot) {
    QueueSummary own = new QueueSummary(List.of());
    long dealt = 0;
    for (TenantLoad tenant : tenants) {
      for (Bucket bucket : tenant.buckets()) {
        long parts = Math.min(slots, bucket.cpus());
        if (Math.floorMod(slot - dealt, slots) < parts) {
          own =
              own.plus(
                  Math.max(1, bucket.weight() / parts),
                  Math.max(1, Math.round(bucket.work() / (double) parts)));
        }
        dealt += parts;
      }
    }
    return own;
  }

  private Quote quoteOnArrival(JobLoad job, long upload, long download) {
    if (demand() + job.cpus() <= slots) {
      return new Quote(
          job.weight(), upload, gpus.waitFor(job.gpus()), job.work(), download, 0, backlog());
    }
    TenantLoad own = ownOf(job);
    boolean shared = tenants.stream().anyMatch(other -> !other.tenant().equals(job.tenant()));
    double cores =
        shared ? Math.min(slots, coresPerShare(plus(job).tenants, slots) * own.share()) : slots;
    int width = Math.min(slots, Math.max(job.cpus(), (int) Math.ceil(cores)));
    ListSchedule ahead = new ListSchedule(firstFree(width));
    int position = 0;
    while (position < own.buckets().size() && own.buckets().get(position).rank() <= job.rank()) {
      ahead.add(own.buckets().get(position++));
    }
    ListSchedule with = ahead.fork();
    ListSchedule without = ahead.fork();
    double start = with.place(Math.min(width, job.cpus()), (double) job.work());
    for (Bucket behind : own.buckets().subList(position, own.buckets().size())) {
      with.add(behind);
      without.add(behind);
    }
    // A part of a core is a whole one for part of the time.
    double stretch = own.cpus() + job.cpus() > cores ? width / cores : 1;
    double waiting = (start + (double) job.work()) * stretch - (double) job.work();
    double delay = Math.max(0, with.cost() - without.cost()) * stretch;
    // Weights do not compare across tenants, so another tenant's time counts like the job's own.
    double toOtherTenants = shared ? job.bucket().work() * (double) job.weight() : 0;
    return new Quote(
        job.weight(),
        upload,
        Math.max(gpus.waitFor(job.gpus()), Math.round(waiting)),
        job.work(),
        download,
        Math.round(delay + toOtherTenants),
        backlog());
  }

  private long demand() {
    long cpus = held.size();
    for (TenantLoad tenant : tenants) {
      cpus += tenant.cpus();
    }
    return cpus;
  }

  /** Returns the sorted times at which so many cores are no longer held. */
  private double[] firstFree(int cores) {
    double[] times = new double[slots];
    for (int core = 0; core < Math.min(slots, held.size()); core++) {
      times[core] = (double) held.get(core);
    }
    Arrays.sort(times);
    return Arrays.copyOf(times, cores);
  }

  private TenantLoad ownOf(JobLoad job) {
    for (TenantLoad tenant : tenants) {
      if (tenant.tenant().equals(job.tenant())) {
        return tenant;
      }
    }
    return new TenantLoad(job.tenant(), job.share(), List.of());
  }

  private NodeSummary with(TenantLoad changed, GpuQueue devices) {
    List<TenantLoad> all = new ArrayList<>(tenants);
    all.removeIf(tenant -> tenant.tenant().equals(changed.tenant()));
    if (!changed.buckets().isEmpty()) {
      all.add(changed);
    }
    return new NodeSummary(slots, held, devices, all);
  }

  /**
   * Divides cores by share, and lends out what a tenant cannot use. Infinite if all have enough.
   */
  private static double coresPerShare(List<TenantLoad> tenants, double cores) {
    List<TenantLoad> modestFirst = new ArrayList<>(tenants);
    modestFirst.sort(Comparator.comparingDouble(tenant -> (double) tenant.cpus() / tenant.share()));
    double left = cores;
    double shares = 0;
    for (TenantLoad tenant : tenants) {
      shares += tenant.share();
    }
    for (TenantLoad tenant : modestFirst) {
      if ((double) tenant.cpus() > left * tenant.share() / shares) {
        return left / shares;
      }
      left -= (double) tenant.cpus();
      shares -= tenant.share();
    }
    return Double.POSITIVE_INFINITY;
  }
}
