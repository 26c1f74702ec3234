package dev.edgewise.node.core.worker;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.QueueSummary;
import dev.edgewise.api.JobSpec;
import dev.edgewise.learning.colocation.ColocationQueue;
import dev.edgewise.learning.colocation.Experience;
import dev.edgewise.learning.colocation.Rule;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/** Holds a node's batch jobs outside its slots, and lets Hugo* choose which of them share those. */
final class BatchPool {
  private final Slots slots;
  private final int slotCount;
  private final ColocationModel colocation;
  private final ColocationQueue<Attempt> queue;
  private final Map<Attempt, Long> waitingMicros = new HashMap<>();
  private final Set<Attempt> placed = new LinkedHashSet<>();
  private long workMicros;

  BatchPool(Slots slots, NodeProfile node, ColocationModel colocation) {
    this.slots = slots;
    this.slotCount = node.slots();
    this.colocation = colocation;
    this.queue = new ColocationQueue<>(Rule.HUGO_STAR, new SplittableRandom(node.incarnation()));
  }

  /** A batch job is a command of one slot that nobody has given more than the least weight. */
  static boolean isBatch(JobSpec job) {
    return job.handler() == null && job.weight() == 1 && job.slotsEach() == 1 && job.gpus() == null;
  }

  void add(Attempt attempt) {
    long expected = attempt.remainingMicros();
    waitingMicros.put(attempt, expected);
    workMicros += expected;
    queue.add(attempt);
    fill();
  }

  boolean holds(Attempt attempt) {
    return waitingMicros.containsKey(attempt);
  }

  /** Call {@link #fill} afterwards. */
  void remove(Attempt attempt) {
    workMicros -= requireNonNullElse(waitingMicros.remove(attempt), 0L);
    queue.remove(attempt);
    placed.remove(attempt);
  }

  /** Lets batch jobs into the queue, until there is one for each slot. */
  void fill() {
    // One that waits for memory has no slot, but still counts, so that it is not passed for ever.
    while (placed.size() < slotCount && queue.size() > 0) {
      Experience experience = colocation.experience();
      Attempt next =
          queue
              .next(
                  placed,
                  experience.preferences(),
                  attempt -> experience.groupOf(attempt.kind.narrow()))
              .job();
      remove(next);
      Set<Integer> taken = placed.stream().map(Attempt::slot).collect(Collectors.toSet());
      placed.add(next);
      slots.add(next, slot -> !taken.contains(slot));
    }
  }

  /** Returns a slot's summary with its share of the waiting jobs. */
  QueueSummary counted(QueueSummary summary) {
    return workMicros < slotCount
        ? summary
        : summary.plus(Math.max(1, queue.size() / slotCount), workMicros / slotCount);
  }

  boolean isEmpty() {
    return queue.size() == 0;
  }

  String whyWaiting() {
    return "among %d batch jobs, for co-location to choose it".formatted(queue.size());
  }
}
