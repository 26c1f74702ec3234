package dev.edgewise.node.core.worker;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.QueueSummary;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.internal.Footprint;
import dev.edgewise.algorithms.ondisc.internal.NodeQueue;
import dev.edgewise.algorithms.ondisc.internal.NodeSummary;
import dev.edgewise.algorithms.ondisc.internal.Observation;
import dev.edgewise.node.core.learning.JobSizes;
import dev.edgewise.node.core.port.Loop;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;

/** One queue for all of a node's slots, as {@code ondisc-plus} has it. */
final class SharedRunQueue implements RunQueue, NodeQueue.Host<Attempt> {
  /** Long enough that a pause costs little, and short enough that nobody minds the wait. */
  private static final long TURN_MICROS = 500_000;

  /** Ranks are not looked at more often than this, however short the jobs. */
  private static final long LEAST_RUN_MICROS = 5_000;

  private final Loop loop;
  private final Allocator allocator;
  private final JobSizes sizes;
  private final FootprintMeter footprints;
  private final NodeQueue<Attempt> queue;

  SharedRunQueue(
      Loop loop,
      Allocator allocator,
      JobSizes sizes,
      FootprintMeter footprints,
      Fairness fairness) {
    this.footprints = footprints;
    this.loop = loop;
    this.allocator = allocator;
    this.sizes = sizes;
    this.queue = new NodeQueue<>(allocator.slots(), fairness, sizes.model(), this);
    sizes.onLearned(queue::learned);
  }

  @Override
  public void add(Attempt job, IntPredicate preferred) {
    queue.add(job, job.request, loop.nowMicros());
  }

  @Override
  public void remove(Attempt job) {
    queue.remove(job, loop.nowMicros());
  }

  @Override
  public void expect(Attempt job) {
    queue.expect(job, job.request);
  }

  @Override
  public void freed() {}

  @Override
  public void learnedFrom(Attempt job) {}

  @Override
  public List<Attempt> plan() {
    List<Attempt> planned =
        queue.plan(
            loop.nowMicros(), allocator.slots() - allocator.suspendedAt().size(), allocator.free());
    footprints.planned(planned);
    return planned;
  }

  @Override
  public long nextChangeAt() {
    return Math.max(queue.nextChangeAt(), loop.nowMicros() + LEAST_RUN_MICROS);
  }

  @Override
  public List<Integer> boundSlots(Attempt job) {
    return List.of();
  }

  @Override
  public boolean needs(List<Integer> slots, long arrivedBy) {
    int room = allocator.unclaimedSlots();
    return queue.jobs().stream()
            .limit(allocator.slots() + 1L)
            .filter(job -> job.arrival <= arrivedBy)
            .mapToInt(job -> job.needs.cpus())
            .sum()
        > room;
  }

  @Override
  public Quote quote(int slot, Demand demand) {
    return queue.summary().ofSlot(slot).quote(demand);
  }

  @Override
  public List<QueueSummary> summaries() {
    return List.of();
  }

  @Override
  public Optional<NodeSummary> shared() {
    return Optional.of(queue.summary());
  }

  @Override
  public List<Attempt> nextToStart(int limit) {
    return queue.nextToStart(limit);
  }

  @Override
  public String whyWaiting(Attempt job) {
    NodeQueue.Standing standing = queue.standing(job);
    int cpus = job.needs.cpus();
    String slots = cpus == 1 ? "a slot" : cpus + " slots";
    if (allocator.slots() - allocator.suspendedAt().size() < cpus) {
      return "for the gang that has slot %d to end"
          .formatted(allocator.suspendedAt().keySet().iterator().next());
    }
    if (standing.lacksPlace()) {
      return "for one of its tenant's running or paused jobs there to end, as it has its limit";
    }
    String behind = standing.jobsAhead() == 1 ? "1 job" : standing.jobsAhead() + " jobs";
    int pinned = allocator.pinnedMicros().size();
    String unpaused =
        pinned == 0
            ? ""
            : "; jobs that may not be paused hold %d of %d slots"
                .formatted(pinned, allocator.slots());
    if (standing.coresOfOthers() > 0) {
      return "for %s within its tenant's share of %s, while other tenants use %d of %d slots%s%s"
          .formatted(
              slots,
              BigDecimal.valueOf(share(job.request.tenant())).stripTrailingZeros().toPlainString(),
              standing.coresOfOthers(),
              allocator.slots(),
              standing.jobsAhead() == 0 ? "" : ", and behind " + behind + " of its own tenant",
              unpaused);
    }
    if (standing.reserved()) {
      return "for " + slots + ", with a reservation" + unpaused;
    }
    if (standing.behindReservation()) {
      return "because what is free is reserved for a larger job";
    }
    return "for "
        + slots
        + (standing.jobsAhead() == 0 ? ", where it is next" : " behind " + behind)
        + unpaused;
  }

  @Override
  public boolean hasStarted(Attempt job) {
    return job.phase() != Attempt.Phase.WAITING;
  }

  @Override
  public long ran(Attempt job) {
    return job.ranMicros();
  }

  @Override
  public long turn() {
    return TURN_MICROS;
  }

  @Override
  public double share(String tenant) {
    return sizes.share(tenant);
  }

  @Override
  public void observed(Attempt job, Observation observation) {
    job.observedAge = observation.to();
    sizes.observe(observation);
  }

  @Override
  public Optional<String> kind(Attempt job) {
    return footprints.kindOf(job);
  }

  @Override
  public Optional<Footprint> footprint(String kind) {
    return footprints.footprintOf(kind);
  }
}
