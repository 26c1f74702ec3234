package dev.edgewise.algorithms.ondisc.internal;

import static java.util.Objects.requireNonNull;

import dev.edgewise.algorithms.ondisc.Fairness;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The one queue of a node under {@code ondisc-plus}, which says what should run on its cores.
 *
 * <ol>
 *   <li>It belongs to one thread and has no clock. The host calls {@link #plan} after each change,
 *       and again by {@link #nextChangeAt}. Times never go back.
 *   <li>A job leaves only through {@link #remove}.
 *   <li>The time of a call grows with the jobs that have started, and with the logarithm of those
 *       that wait. Only {@link #standing} looks at all of them.
 * </ol>
 *
 * @param <J> the host's handle for a job, compared by {@code equals}
 */
public final class NodeQueue<J> {
  /* Tenants get cores by their shares. Within a tenant, jobs go by their Gittins rank times their
   * cores over their weight (Scully, Grosof and Harchol-Balter, 2020). Unlike in that paper, a pause
   * is not free here: a job that has started cannot move to another node. So where sizes are
   * uncertain, a job that has started keeps its place unless another is clearly better. */

  /** The factor by which a waiting job must outrank a running one of uncertain size. */
  private static final double ADVANTAGE = 1.25;

  /** What the queue needs to know of the jobs that it has told to run. */
  public interface Host<J> {
    boolean hasStarted(J job);

    /** Returns how long the job has run, without its pauses. */
    long ran(J job);

    /** Returns how long a tenant or a wide job keeps the cores that it is given in its turn. */
    long turn();

    double share(String tenant);

    /** Must pass it to the size model, and its class to {@link NodeQueue#learned}. */
    void observed(J job, Observation observation);

    /**
     * Returns the name of the job's kind, if it is to be paired with jobs that it does not slow.
     */
    default Optional<String> kind(J job) {
      return Optional.empty();
    }

    /** Returns what jobs of a kind keep busy, once that is known. */
    default Optional<Footprint> footprint(String kind) {
      return Optional.empty();
    }
  }

  /**
   * Why a job is not running.
   *
   * @param jobsAhead those of its own tenant
   * @param coresOfOthers how many the other tenants are using
   * @param reserved whether what it needs is being kept for it
   * @param behindReservation whether something is being kept for another job
   * @param lacksPlace whether its tenant has its limit of running and paused jobs
   */
  public record Standing(
      int jobsAhead,
      int coresOfOthers,
      boolean reserved,
      boolean behindReservation,
      boolean lacksPlace) {}

  private final int slots;
  private final Fairness fairness;
  private final SizeModel model;
  private final Host<J> host;
  private final Map<J, QueuedJob<J>> oldestFirst = new LinkedHashMap<>();
  private final Map<String, TenantQueue<J>> tenants = new LinkedHashMap<>();
  private final ExpectedJobs<J> expected;
  private final Shares shares;
  private final Turns<J> turns;
  private final Pairing pairing;
  private List<QueuedJob<J>> running = List.of();
  private List<QueuedJob<J>> reserved = List.of();
  private long arrivals;
  private long cpus;
  private long now;

  public NodeQueue(int slots, Fairness fairness, SizeModel model, Host<J> host) {
    this.slots = slots;
    this.fairness = fairness;
    this.model = model;
    this.host = host;
    this.expected = new ExpectedJobs<>(model);
    this.shares = new Shares(slots);
    this.turns = new Turns<>(fairness);
    this.pairing = new Pairing(model, host::footprint);
  }

  /**
   * Counts a job in the summary until it is added or removed, as while its inputs are on their way.
   */
  public void expect(J handle, Request request) {
    expected.add(handle, request);
  }

  public void add(J handle, Request request, long time) {
    expected.remove(handle);
    advanceTo(time);
    TenantQueue<J> tenant = tenants.get(request.tenant());
    if (tenant == null) {
      tenant = new TenantQueue<>(request.tenant(), host.share(request.tenant()), model);
      tenants.put(tenant.name, tenant);
      shares.join(tenant, host.turn());
    }
    QueuedJob<J> job = new QueuedJob<>(handle, request, arrivals++, now);
    job.kind = host.kind(handle).flatMap(kind -> pairing.add(kind, request)).orElse(null);
    oldestFirst.put(handle, job);
    tenant.add(job);
    cpus += job.needs().cpus();
  }

  /**
   * Takes a job out, if it is here or expected. The host observes the end of one that succeeded.
   */
  public void remove(J handle, long time) {
    expected.remove(handle);
    QueuedJob<J> job = oldestFirst.remove(handle);
    if (job == null) {
      return;
    }
    advanceTo(time);
    TenantQueue<J> tenant = tenantOf(job);
    tenant.remove(job);
    turns.remove(job);
    pairing.remove(job);
    cpus -= job.needs().cpus();
    if (tenant.isEmpty()) {
      tenants.remove(tenant.name);
    }
  }

  public boolean contains(J handle) {
    return oldestFirst.containsKey(handle);
  }

  /** Returns a view of its jobs, oldest first. */
  public Set<J> jobs() {
    return Collections.unmodifiableSet(oldestFirst.keySet());
  }

  /** Notes that the size model has heard of a class, here or on another node. */
  public void learned(SizeClass sizeClass) {
    tenants.values().forEach(tenant -> tenant.waiting.learned(sizeClass));
    expected.learned(sizeClass);
  }

  /**
   * Returns the jobs that should run now.
   *
   * @param cores how many it may use
   * @param free what no job that has started holds
   */
  public List<J> plan(long time, int cores, Resources free) {
    advanceTo(time);
    long turn = host.turn();
    running.stream().filter(this::isQueued).forEach(this::follow);
    for (TenantQueue<J> tenant : tenants.values()) {
      tenant.waiting.update();
      tenant.promotions.forEach(promotion -> promotion.review(host::ran, now));
      if (cpus > cores) {
        tenant.admitted.forEach(this::rerank);
      }
    }
    shares.review(tenants, now, turn);
    List<QueuedJob<J>> owed = turns.owed(oldestFirst.values(), cores, now);
    Planning<J> planning = new Planning<>(tenants.values(), model, pairing, host::ran, cores, free);
    owed.stream().filter(this::isQueued).forEach(job -> giveTurn(planning, job, turn));
    planning.fill(shares, now, turn);
    running = planning.running();
    reserved = planning.reserved();
    planning.starts().forEach(start -> started(start, turn));
    Blocking.mark(tenants.values(), planning.free());
    tenants.values().forEach(tenant -> tenant.hasPlace = planning.hasPlace(tenant));
    turns.setContended(running.size() < oldestFirst.size(), now);
    return running.stream().map(job -> job.handle).toList();
  }

  /** Returns when the latest plan may change by itself, or {@link Long#MAX_VALUE}. */
  public long nextChangeAt() {
    if (running.size() >= oldestFirst.size()) {
      return Long.MAX_VALUE;
    }
    long next =
        Math.min(
            turns.nextChangeAt(now), tenants.size() > 1 ? shares.turnEndsAt() : Long.MAX_VALUE);
    for (TenantQueue<J> tenant : tenants.values()) {
      for (Promotion<J> promotion : tenant.promotions) {
        next = Math.min(next, promotion.nextChangeAt(host::ran, now));
      }
    }
    for (QueuedJob<J> job : running) {
      if (job.needs().preemptible()
          && job.request.sizeClass().scale() != SizeClass.Scale.TRUE_SIZE) {
        next = Math.min(next, now + Math.max(1, job.reviewAfter - host.ran(job.handle)));
      }
    }
    return next;
  }

  public NodeSummary summary() {
    List<Long> held = new ArrayList<>();
    Map<String, List<Bucket>> byTenant = expected.buckets();
    for (TenantQueue<J> tenant : tenants.values()) {
      List<Bucket> buckets = byTenant.computeIfAbsent(tenant.name, unused -> new ArrayList<>());
      tenant.waiting.countInto(buckets);
      for (QueuedJob<J> job : tenant.admitted) {
        long left = model.expectedLeft(job.request, host.ran(job.handle));
        int width = job.needs().cpus();
        if (job.needs().preemptible()) {
          rerank(job);
          buckets.add(
              new Bucket(
                  Bucket.rankOf(job.rank), width, (double) left * width, job.request.weight()));
        } else {
          held.addAll(Collections.nCopies(width, left));
        }
      }
    }
    List<TenantLoad> loads = new ArrayList<>();
    byTenant.forEach(
        (tenant, buckets) -> {
          if (!buckets.isEmpty()) {
            loads.add(TenantLoad.of(tenant, host.share(tenant), buckets));
          }
        });
    return new NodeSummary(slots, held, GpuQueue.NONE, loads);
  }

  /**
   * Returns up to so many of the best jobs that wait to start, for each tenant and kind of need.
   */
  public List<J> nextToStart(int limit) {
    return tenants.values().stream()
        .flatMap(tenant -> tenant.waiting.firstOfEachLane(limit).stream())
        .map(job -> job.handle)
        .toList();
  }

  public Standing standing(J handle) {
    QueuedJob<J> job = requireNonNull(oldestFirst.get(handle));
    TenantQueue<J> tenant = tenantOf(job);
    double rank = tenant.rankOf(job);
    int jobs = 0;
    for (QueuedJob<J> other : oldestFirst.values()) {
      if (!other.equals(job) && other.request.tenant().equals(tenant.name)) {
        int order = Double.compare(tenant.rankOf(other), rank);
        jobs += other.running || order < 0 || (order == 0 && other.arrival < job.arrival) ? 1 : 0;
      }
    }
    int others =
        running.stream()
            .filter(other -> !other.request.tenant().equals(tenant.name))
            .mapToInt(other -> other.needs().cpus())
            .sum();
    boolean kept = reserved.contains(job) || job.equals(tenant.promotionOf(job).job());
    return new Standing(
        jobs,
        others,
        kept,
        !kept && !reserved.isEmpty() && !job.admitted && !job.needs().holdsNothing(),
        !job.admitted && !tenant.hasPlace);
  }

  private void advanceTo(long time) {
    if (time > now) {
      shares.charge(tenants.values(), time - now, host.turn());
    }
    now = time;
  }

  /** Catches up with what the host has made of a job that was to run. */
  private void follow(QueuedJob<J> job) {
    if (!host.hasStarted(job.handle)) {
      turns.remove(job);
      tenantOf(job).putBack(job);
      return;
    }
    SizeClass sizeClass = job.request.sizeClass();
    SizeGrid grid = SizeGrid.of(sizeClass.scale());
    double age = ageOf(job);
    if (sizeClass.scale() != SizeClass.Scale.TRUE_SIZE
        && grid.binOf(age) > grid.binOf(job.reported)) {
      host.observed(job.handle, new Observation(sizeClass, job.reported, age, false));
      job.reported = age;
    }
  }

  private void rerank(QueuedJob<J> job) {
    SizeDistribution.Rank rank = model.of(job.request.sizeClass()).rank(ageOf(job));
    double advantage = job.request.sizeClass().scale() == SizeClass.Scale.TRUE_SIZE ? 1 : ADVANTAGE;
    // A job that is paused has half the advantage, so that two do not swap at every look.
    job.rank =
        rank.value() * job.request.costPerDraw() / (job.running ? advantage : (1 + advantage) / 2);
    job.reviewAfter = job.request.time(rank.until());
  }

  /**
   * A turn is too short to give a job GPUs, or cores that it keeps. Such a job is promoted instead.
   */
  private void giveTurn(Planning<J> planning, QueuedJob<J> job, long turn) {
    Promotion<J> promotion = tenantOf(job).promotionOf(job);
    if (job.admitted || job.needs().holdsNothing()) {
      planning.giveTurn(job);
      if (job.running) {
        turns.hadTurn(job);
      }
    } else if (promotion.job() == null
        && (double) (now - promotion.quietSince(job)) * fairness.share()
            >= (double) model.expectedLeft(job.request, 0)) {
      promotion.begin(job, 0, now, turn);
    }
  }

  private void started(Planning.Start<J> start, long turn) {
    QueuedJob<J> job = start.job();
    TenantQueue<J> tenant = start.tenant();
    turns.started(job);
    job.reviewAfter = job.request.time(model.of(job.request.sizeClass()).rank(0).until());
    for (Promotion<J> promotion : tenant.promotions) {
      promotion
          .passedBy(job, start.free())
          .filter(wide -> tenant.rankOf(wide) > job.rank)
          .ifPresent(wide -> promotion.begin(wide, host.ran(wide.handle), now, turn));
    }
  }

  private double ageOf(QueuedJob<J> job) {
    return (double) host.ran(job.handle) / job.request.scale();
  }

  private boolean isQueued(QueuedJob<J> job) {
    return job.equals(oldestFirst.get(job.handle));
  }

  private TenantQueue<J> tenantOf(QueuedJob<J> job) {
    return requireNonNull(tenants.get(job.request.tenant()));
  }
}
