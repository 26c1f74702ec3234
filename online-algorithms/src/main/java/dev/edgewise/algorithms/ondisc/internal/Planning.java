package dev.edgewise.algorithms.ondisc.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pass that gives a node's cores to its jobs. */
final class Planning<J> {
  /** Only so many of the jobs that do not fit get a reservation. */
  private static final int MAX_RESERVATIONS = 4;

  /** A job passes one with a reservation only if it is this likely to end in time. */
  private static final double SURE_TO_END = 0.9;

  /** A job that was admitted, and what was free before it. */
  record Start<J>(TenantQueue<J> tenant, QueuedJob<J> job, Resources free) {}

  private record Holder<J>(QueuedJob<J> job, long medianLeft) {}

  private record InheritedRank<J>(QueuedJob<J> holder, double rank) {}

  /** How far the pass has come in one tenant's jobs. */
  private final class Cursor {
    final TenantQueue<J> tenant;
    final Deque<QueuedJob<J>> admitted;
    final Queue<InheritedRank<J>> inherited =
        new PriorityQueue<>(Comparator.comparingDouble(InheritedRank::rank));
    final Set<Needs> passedLanes = new HashSet<>();
    final Deque<Promotion<J>> promotions;
    int cores;

    Cursor(TenantQueue<J> tenant) {
      this.tenant = tenant;
      tenant.admitted.sort(QueuedJob.BEST_FIRST);
      this.admitted = new ArrayDeque<>(tenant.admitted);
      this.promotions = new ArrayDeque<>(tenant.promotions);
    }

    @Nullable QueuedJob<J> next() {
      QueuedJob<J> best = tenant.waiting.best(passedLanes, pairing.bestFirst);
      for (QueuedJob<J> job : admitted) {
        // They are in the order of their own ranks, which pairing never lowers.
        if (best != null && job.rank > pairing.rankOf(best)) {
          break;
        }
        best = best == null || pairing.bestFirst.compare(job, best) < 0 ? job : best;
      }
      if (!inherited.isEmpty() && (best == null || inherited.element().rank() < best.rank)) {
        return inherited.remove().holder();
      }
      if (best != null && best.admitted) {
        admitted.remove(best);
      }
      return best;
    }
  }

  private final SizeModel model;
  private final ToLongFunction<J> ran;
  private final Pairing pairing;

  private final Map<String, Cursor> cursors = new LinkedHashMap<>();
  private final List<QueuedJob<J>> running = new ArrayList<>();
  private final List<Start<J>> starts = new ArrayList<>();
  private final List<QueuedJob<J>> reserved = new ArrayList<>();
  private final Map<QueuedJob<J>, Reservation> reservations = new HashMap<>();
  private final long allPlaces;
  private int cores;
  private Resources free;

  /** Begins with the jobs that may not be paused, whether the cores suffice for them or not. */
  Planning(
      Collection<TenantQueue<J>> tenants,
      SizeModel model,
      Pairing pairing,
      ToLongFunction<J> ran,
      int cores,
      Resources free) {
    this.model = model;
    this.ran = ran;
    this.pairing = pairing;

    pairing.beginPlan(cores);
    this.cores = cores;
    this.free = free;
    this.allPlaces =
        free.places() + tenants.stream().mapToLong(tenant -> tenant.admitted.size()).sum();
    for (TenantQueue<J> tenant : tenants) {
      Cursor cursor = new Cursor(tenant);
      cursors.put(tenant.name, cursor);
      for (QueuedJob<J> job : tenant.admitted) {
        job.running = false;
        if (!job.needs().preemptible()) {
          run(cursor, job);
        }
      }
    }
  }

  /** Runs a job out of its order, if it fits. */
  void giveTurn(QueuedJob<J> job) {
    if (!job.running && fits(job)) {
      run(cursorOf(job), job);
    }
  }

  /** Hands out the other cores one job at a time, each to the tenant whose claim is strongest. */
  void fill(Shares shares, long now, long turn) {
    List<Cursor> open = new ArrayList<>(cursors.values());
    Comparator<Cursor> byClaim =
        Comparator.comparingDouble(cursor -> shares.claim(cursor.tenant, cursor.cores, turn));
    while (cores > 0 && !open.isEmpty()) {
      Cursor cursor = Collections.min(open, byClaim);
      if (!cursor.promotions.isEmpty()) {
        promote(cursor, cursor.promotions.remove(), now);
        continue;
      }
      QueuedJob<J> job = cursor.next();
      if (job == null) {
        open.remove(cursor);
      } else if (!job.running) {
        consider(cursor, job);
      }
    }
  }

  List<QueuedJob<J>> running() {
    return running;
  }

  List<Start<J>> starts() {
    return starts;
  }

  /** Returns the jobs that were left out and have a reservation, in the order of their claims. */
  List<QueuedJob<J>> reserved() {
    return reserved;
  }

  Resources free() {
    return free;
  }

  /** In the last tenth of the places, a tenant gets none once it has as many as are left. */
  boolean hasPlace(TenantQueue<J> tenant) {
    return tenant.admitted.size() < free.places() || 10L * free.places() > allPlaces;
  }

  private void promote(Cursor cursor, Promotion<J> promotion, long now) {
    QueuedJob<J> job = promotion.job();
    if (job != null && !job.running) {
      if (promotion.goesFirst(now) && fits(job) && mayPass(job)) {
        run(cursor, job);
      } else {
        reserve(job);
      }
    }
  }

  private void consider(Cursor cursor, QueuedJob<J> job) {
    if (!fits(job)) {
      reserve(job);
      if (!job.admitted && reserved.contains(job)) {
        rankHolders(cursor, job);
      }
    } else if (mayPass(job)) {
      run(cursor, job);
      return;
    }
    if (!job.admitted) {
      cursor.passedLanes.add(WaitingJobs.laneOf(job));
    }
  }

  /**
   * Ranks the holders of the GPUs or memory that a job lacks as parts of that job: their work and
   * its own, over its weight. Otherwise a paused holder could keep an urgent job waiting for good.
   */
  private void rankHolders(Cursor cursor, QueuedJob<J> job) {
    int gpus = job.needs().gpus() - Math.max(0, free.gpus());
    long memory = job.needs().memory() - Math.max(0, free.memory());
    if (gpus <= 0 && memory <= 0) {
      return;
    }
    List<QueuedJob<J>> holders = new ArrayList<>();
    double rank = job.rank;
    for (Holder<J> next : soonestToEnd()) {
      QueuedJob<J> holder = next.job();
      if ((gpus > 0 && holder.needs().gpus() > 0) || (memory > 0 && holder.needs().memory() > 0)) {
        gpus -= holder.needs().gpus();
        memory -= holder.needs().memory();
        rank += holder.rank * holder.request.weight() / job.request.weight();
        holders.add(holder);
      }
    }
    for (QueuedJob<J> holder : holders) {
      cursor.inherited.add(new InheritedRank<>(holder, rank));
    }
  }

  private boolean fits(QueuedJob<J> job) {
    // Cores that a gang is about to take are still good for a job that can be paused.
    return job.needs().cpus() <= cores
        && (job.admitted || (job.needs().held().fitsIn(free) && hasPlace(cursorOf(job).tenant)));
  }

  private Cursor cursorOf(QueuedJob<J> job) {
    return requireNonNull(cursors.get(job.request.tenant()));
  }

  private void reserve(QueuedJob<J> job) {
    if (reserved.size() < MAX_RESERVATIONS && !reserved.contains(job)) {
      reserved.add(job);
    }
  }

  private boolean mayPass(QueuedJob<J> job) {
    return reserved.isEmpty()
        || ahead(job).allMatch(reservation -> reservation.allows(job.needs().held(), longest(job)));
  }

  /**
   * Returns the reservations that a job must respect. One that holds nothing can delay no other.
   */
  private Stream<Reservation> ahead(QueuedJob<J> job) {
    return job.admitted || job.needs().holdsNothing()
        ? Stream.empty()
        : reserved.stream()
            .takeWhile(other -> !other.equals(job))
            .map(other -> reservations.computeIfAbsent(other, this::reservationOf));
  }

  private Reservation reservationOf(QueuedJob<J> job) {
    return new Reservation(
        job.claim(),
        free,
        soonestToEnd().stream()
            .map(
                holder -> new Reservation.Holding(holder.job().needs().held(), holder.medianLeft()))
            .toList());
  }

  private List<Holder<J>> soonestToEnd() {
    return cursors.values().stream()
        .flatMap(cursor -> cursor.tenant.admitted.stream())
        .map(job -> new Holder<>(job, model.medianLeft(job.request, ran.applyAsLong(job.handle))))
        .sorted(Comparator.comparingLong(Holder::medianLeft))
        .toList();
  }

  private long longest(QueuedJob<J> job) {
    return job.request.time(model.of(job.request.sizeClass()).quantileLeft(0, SURE_TO_END));
  }

  private void run(Cursor cursor, QueuedJob<J> job) {
    if (!job.admitted) {
      if (!reserved.isEmpty()) {
        ahead(job).forEach(reservation -> reservation.pass(job.needs().held(), longest(job)));
      }
      starts.add(new Start<>(cursor.tenant, job, free));
      job.rank = cursor.tenant.rankOf(job);
      cursor.tenant.admit(job);
      free = free.minus(job.needs().held());
    }
    reserved.remove(job);
    job.running = true;
    running.add(job);
    pairing.run(job);
    cores -= job.needs().cpus();
    cursor.cores += job.needs().cpus();
  }
}
