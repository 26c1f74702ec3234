package dev.edgewise.node.core.worker;

import dev.edgewise.algorithms.ondisc.Bid;
import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Dispatcher;
import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.QueueSummary;
import dev.edgewise.algorithms.ondisc.Standing;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A worker's slots under one policy: which attempt waits where, and for how long it is forecast.
 */
final class Slots {
  private final Loop loop;
  private final Admission admission;
  private final RunTimes runTimes;
  private final Fairness fairness;
  private final int count;

  /** Waiting attempts of kinds never run here, which the first measurement will correct. */
  private final Map<String, Set<Attempt>> guessed = new HashMap<>();

  private Policy policy;
  private Dispatcher dispatcher;
  private List<Slot> slots;

  Slots(Loop loop, NodeProfile node, Policy policy, Fairness fairness, RunTimes runTimes) {
    this.runTimes = runTimes;
    this.loop = loop;
    this.admission = new Admission(loop, node);
    this.fairness = fairness;
    this.count = node.slots();
    use(policy);
  }

  /** Changes the policy. The slots must be empty. */
  void use(Policy newPolicy) {
    policy = newPolicy;
    dispatcher = newPolicy.newDispatcher();
    slots =
        IntStream.range(0, count)
            .mapToObj(index -> new Slot(index, loop, admission, newPolicy, fairness))
            .toList();
  }

  Policy policy() {
    return policy;
  }

  RunTimes runTimes() {
    return runTimes;
  }

  Admission admission() {
    return admission;
  }

  Slot get(int index) {
    return slots.get(index);
  }

  List<QueueSummary> summaries() {
    return slots.stream().map(Slot::summary).toList();
  }

  /** Gives a new attempt this node's own forecast, if it has one, and returns its best slot. */
  Bid bid(Attempt attempt, long uploadMicros) {
    runTimes.workMicros(attempt.basis).ifPresent(attempt::forecast);
    boolean anyUnclaimed = anyUnclaimed();
    List<Bid> bids = new ArrayList<>();
    for (Slot slot : slots) {
      if (!anyUnclaimed || slot.gangMicros() == 0) {
        bids.add(
            new Bid(
                slot.index(),
                slot.quote(
                    new Demand(
                        attempt.spec.weight(),
                        attempt.remainingMicros(),
                        uploadMicros + slot.gangMicros(),
                        0))));
        if (policy == Policy.ONDISC && anyUnclaimed && slot.members().isEmpty()) {
          break; // No other slot can beat an idle one.
        }
      }
    }
    return dispatcher.choose(bids);
  }

  Map<Integer, Long> gangMicros() {
    return IntStream.range(0, count)
        .filter(index -> get(index).gangMicros() > 0)
        .boxed()
        .collect(Collectors.toUnmodifiableMap(index -> index, index -> get(index).gangMicros()));
  }

  /** Gives the attempts that have not started, and would wait for a gang, a slot that has none. */
  void moveWaitingOffGangSlots() {
    if (anyUnclaimed()) {
      slots.stream()
          .filter(Slot::isSuspended)
          .flatMap(slot -> slot.members().stream())
          .filter(attempt -> attempt.phase() == Attempt.Phase.WAITING)
          .toList()
          .forEach(
              attempt -> {
                vacate(attempt);
                add(attempt, bid(attempt, 0));
              });
    }
  }

  private boolean anyUnclaimed() {
    return slots.stream().anyMatch(slot -> slot.gangMicros() == 0);
  }

  void add(Attempt attempt, Bid bid) {
    addTo(bid.server(), attempt);
  }

  void addTo(int slot, Attempt attempt) {
    if (attempt.spec.estimate() == null && runTimes.workMicros(attempt.basis).isEmpty()) {
      guessed.computeIfAbsent(attempt.basis.key(), unused -> new LinkedHashSet<>()).add(attempt);
    }
    get(slot).add(attempt);
  }

  /** Frees an attempt's slot. Its memory stays held until {@link #release}. */
  void vacate(Attempt attempt) {
    get(attempt.slot()).remove(attempt);
    Set<Attempt> alike = guessed.get(attempt.basis.key());
    if (alike != null && alike.remove(attempt) && alike.isEmpty()) {
      guessed.remove(attempt.basis.key());
    }
  }

  /** Frees all that an attempt held, and lets others use it. */
  void release(Attempt attempt) {
    vacate(attempt);
    for (Attempt admitted : admission.release(attempt)) {
      // It never ran, so it may take whichever slot is best by now.
      add(admitted, bid(admitted, 0));
    }
    get(attempt.slot()).reschedule();
  }

  /** Learns from an attempt that succeeded and has been vacated. */
  void learnFrom(Attempt ended) {
    runTimes.learn(ended.basis, ended.ranMicros());
    Set<Attempt> alike = guessed.remove(ended.basis.key());
    if (alike != null) {
      for (Attempt attempt : alike) {
        if (attempt.phase() == Attempt.Phase.WAITING) {
          runTimes.workMicros(attempt.basis).ifPresent(attempt::forecast);
          get(attempt.slot()).reprice(attempt);
        }
      }
      slots.forEach(Slot::reschedule);
    }
  }

  /** Says what an attempt that is not running waits for. */
  String whyWaiting(Attempt attempt) {
    if (admission.isParked(attempt)) {
      return admission.whyParked(attempt);
    }
    if (get(attempt.slot()).isSuspended()) {
      return "for the gang that has slot %d to end".formatted(attempt.slot());
    }
    Standing standing = get(attempt.slot()).standing(attempt);
    return standing.jobsAhead() == 0
        ? "for slot %d, where it is next".formatted(attempt.slot())
        : "in slot %d behind %d %s with about %s of work left"
            .formatted(
                attempt.slot(),
                standing.jobsAhead(),
                standing.jobsAhead() == 1 ? "job" : "jobs",
                Durations.approximate(Durations.ofMicros(standing.workAhead())));
  }
}
