package dev.edgewise.node.core.worker;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.Bid;
import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Dispatcher;
import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.QueueSummary;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.Standing;
import dev.edgewise.algorithms.ondisc.internal.NodeSummary;
import dev.edgewise.algorithms.ondisc.internal.SlotQueues;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Loop;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * A queue for each slot, which is one server in OnDisc's sense. A job that has started stays on its
 * slots.
 */
final class SlotRunQueues implements RunQueue, SlotQueues.Host<Attempt> {
  private static final int OVERRUNS_THAT_DISCREDIT_A_FORECAST = 3;

  private final Loop loop;
  private final Allocator allocator;
  private final RunTimes runTimes;
  private final Policy policy;
  private final Dispatcher dispatcher;
  private final SlotQueues<Attempt> queues;
  private final UnadmittedJobs unadmitted;
  private final Map<Integer, Set<Attempt>> members = new HashMap<>();

  /** Waiting attempts of kinds never run here, which the first measurement will correct. */
  private final Map<String, Set<Attempt>> guessed = new HashMap<>();

  SlotRunQueues(
      Loop loop, Allocator allocator, RunTimes runTimes, Policy policy, Fairness fairness) {
    this.loop = loop;
    this.allocator = allocator;
    this.runTimes = runTimes;
    this.policy = policy;
    // Delays do not tell a node's slots apart.
    this.dispatcher = (policy == Policy.NEAREST ? Policy.LEAST_LOADED : policy).newDispatcher();
    this.queues = new SlotQueues<>(policy, fairness, allocator.slots(), this);
    this.unadmitted = new UnadmittedJobs(loop, allocator);
  }

  @Override
  public void add(Attempt job, IntPredicate preferred) {
    runTimes.workMicros(job.basis).ifPresent(job::forecast);
    if (job.spec.estimate() == null && runTimes.workMicros(job.basis).isEmpty()) {
      guessed.computeIfAbsent(job.basis.key(), unused -> new LinkedHashSet<>()).add(job);
    }
    List<Integer> slots = choose(job, preferred);
    job.assign(slots);
    slots.forEach(slot -> membersOf(slot).add(job));
    queues.add(job, job.spec.weight(), slots, loop.nowMicros());
  }

  @Override
  public void expect(Attempt job) {}

  @Override
  public void remove(Attempt job) {
    unadmitted.remove(job);
    unbind(job);
  }

  @Override
  public void freed() {
    // These never ran, so they may take whichever slot is best by now.
    List<Attempt> toRebind = new ArrayList<>(unadmitted.admitNext());
    for (int slot : allocator.suspendedAt().keySet()) {
      if (allocator.unclaimedSlots() > 0) {
        membersOf(slot).stream()
            .filter(
                job ->
                    job.phase() == Attempt.Phase.WAITING
                        && job.needs.cpus() <= allocator.unclaimedSlots())
            .forEach(toRebind::add);
      }
    }
    for (Attempt job : toRebind) {
      unbind(job);
      add(job, slot -> true);
    }
  }

  @Override
  public void learnedFrom(Attempt ended) {
    for (Attempt job : requireNonNullElse(guessed.remove(ended.basis.key()), Set.<Attempt>of())) {
      if (job.phase() == Attempt.Phase.WAITING) {
        runTimes.workMicros(job.basis).ifPresent(job::forecast);
        queues.reprice(job, loop.nowMicros());
      }
    }
  }

  @Override
  public List<Attempt> plan() {
    // Holding back a wide job changes the leaders of its other slots too.
    for (boolean settled = false; !settled; ) {
      settled = true;
      for (int slot = 0; slot < allocator.slots(); slot++) {
        while (allocator.isOpen(slot) && !admitLeader(slot)) {
          settled = false;
        }
      }
    }
    return queues.plan(loop.nowMicros(), allocator::isOpen);
  }

  @Override
  public long nextChangeAt() {
    return queues.nextChangeAt();
  }

  @Override
  public List<Integer> boundSlots(Attempt job) {
    return queues.slotsOf(job);
  }

  @Override
  public boolean needs(List<Integer> slots, long arrivedBy) {
    return slots.stream()
        .flatMap(slot -> membersOf(slot).stream().limit(1))
        .anyMatch(job -> job.arrival <= arrivedBy);
  }

  @Override
  public Quote quote(int slot, Demand demand) {
    return queues.at(slot, loop.nowMicros()).quote(demand);
  }

  @Override
  public List<QueueSummary> summaries() {
    return IntStream.range(0, allocator.slots())
        .mapToObj(slot -> queues.at(slot, loop.nowMicros()).summary())
        .toList();
  }

  @Override
  public Optional<NodeSummary> shared() {
    return Optional.empty();
  }

  @Override
  public List<Attempt> nextToStart(int limit) {
    return List.of();
  }

  @Override
  public String whyWaiting(Attempt job) {
    int slot = job.slot();
    if (unadmitted.contains(job)) {
      return "because what is free is reserved for a job that has waited longer";
    }
    if (!allocator.isOpen(slot)) {
      return "for the gang that has slot %d to end".formatted(slot);
    }
    if (allocator.pinnedMicros(slot) > 0) {
      return "for slot %d, whose job may not be paused".formatted(slot);
    }
    Standing standing = queues.at(slot, loop.nowMicros()).standing(job);
    return standing.jobsAhead() == 0
        ? "for slot %d, where it is next".formatted(slot)
        : "in slot %d behind %d %s with about %s of work left"
            .formatted(
                slot,
                standing.jobsAhead(),
                standing.jobsAhead() == 1 ? "job" : "jobs",
                Durations.approximate(Durations.ofMicros(standing.workAhead())));
  }

  @Override
  public long remaining(Attempt job) {
    return job.remainingMicros();
  }

  @Override
  public boolean keepsItsSlots(Attempt job) {
    return !job.spec.mayBePaused() && job.phase() != Attempt.Phase.WAITING;
  }

  private List<Integer> choose(Attempt job, IntPredicate preferred) {
    int cpus = job.needs.cpus();
    boolean avoidGangs = allocator.unclaimedSlots() >= cpus;
    IntPredicate usable = slot -> !avoidGangs || allocator.gangMicros(slot) == 0;
    IntPredicate asked =
        IntStream.range(0, allocator.slots()).filter(usable.and(preferred)).limit(cpus).count()
                == cpus
            ? usable.and(preferred)
            : usable;
    List<Bid> bids = new ArrayList<>();
    for (int slot = 0; slot < allocator.slots(); slot++) {
      if (asked.test(slot)) {
        long held = Math.max(allocator.gangMicros(slot), allocator.pinnedMicros(slot));
        bids.add(
            new Bid(
                slot, quote(slot, new Demand(job.spec.weight(), job.remainingMicros(), held, 0))));
        if (policy == Policy.ONDISC && cpus == 1 && held == 0 && membersOf(slot).isEmpty()) {
          break; // No other slot can beat an idle one.
        }
      }
    }
    return SlotQueues.choose(dispatcher, bids, cpus).stream().map(Bid::server).toList();
  }

  /** Returns false if the job that led the slot had to make way. */
  private boolean admitLeader(int slot) {
    Attempt next =
        membersOf(slot).isEmpty() || allocator.pinnedMicros(slot) > 0
            ? null
            : queues.at(slot, loop.nowMicros()).current();
    if (next == null || next.phase() != Attempt.Phase.WAITING) {
      return true;
    }
    long doubted = forecastAfterOverruns(next);
    if (doubted > next.forecastMicros()) {
      next.forecast(doubted);
      queues.reprice(next, loop.nowMicros());
      return false;
    }
    boolean admitted = unadmitted.admitOrHold(next);
    if (!admitted) {
      unbind(next);
    }
    return admitted;
  }

  /**
   * When several like jobs have overrun, the next will too. Without this a batch with a low
   * forecast would start one job after another and finish none.
   */
  private long forecastAfterOverruns(Attempt next) {
    int overruns = 0;
    long longest = 0;
    for (Attempt resident : allocator.residents()) {
      if (resident.slot() == next.slot()
          && resident.kind.equals(next.kind)
          && Objects.equals(resident.spec.estimate(), next.spec.estimate())
          && resident.hasOverrun()) {
        overruns++;
        longest = Math.max(longest, resident.remainingMicros());
      }
    }
    return overruns >= OVERRUNS_THAT_DISCREDIT_A_FORECAST && longest >= next.forecastMicros()
        ? 2 * longest
        : 0;
  }

  private void unbind(Attempt job) {
    queues.slotsOf(job).forEach(slot -> membersOf(slot).remove(job));
    queues.remove(job, loop.nowMicros());
    guessed.computeIfPresent(
        job.basis.key(), (key, alike) -> alike.remove(job) && alike.isEmpty() ? null : alike);
  }

  private Set<Attempt> membersOf(int slot) {
    return members.computeIfAbsent(slot, unused -> new LinkedHashSet<>());
  }
}
