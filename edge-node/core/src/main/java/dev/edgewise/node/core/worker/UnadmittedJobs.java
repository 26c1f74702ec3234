package dev.edgewise.node.core.worker;

import dev.edgewise.node.core.port.Loop;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/**
 * Under a policy that binds jobs to slots, the jobs that lack memory, GPUs or a place. They wait
 * outside their slots, so that they block no one.
 */
final class UnadmittedJobs {
  private static final long RESCUE_AFTER_MICROS = 30_000_000;

  private record Entry(Attempt attempt, long work, long sinceMicros) {}

  private final Loop loop;
  private final Allocator allocator;
  private final Map<Attempt, Entry> oldestFirst = new LinkedHashMap<>();
  private final NavigableSet<Entry> densestFirst =
      new TreeSet<>(
          Comparator.<Entry>comparingDouble(
                  entry -> (double) entry.work() / entry.attempt().spec.weight())
              .thenComparingLong(entry -> entry.attempt().arrival));
  private long lastRescueAt;

  UnadmittedJobs(Loop loop, Allocator allocator) {
    this.loop = loop;
    this.allocator = allocator;
  }

  boolean contains(Attempt attempt) {
    return oldestFirst.containsKey(attempt);
  }

  /** Returns true if the attempt may run, and otherwise holds it. */
  boolean admitOrHold(Attempt attempt) {
    if (allocator.isAdmitted(attempt)
        || (allocator.lack(attempt).isEmpty() && !competesWithStarving(attempt))) {
      allocator.admit(attempt);
      return true;
    }
    Entry entry = new Entry(attempt, attempt.remainingMicros(), loop.nowMicros());
    oldestFirst.put(attempt, entry);
    densestFirst.add(entry);
    return false;
  }

  /** Admits those that now fit, and returns them. */
  List<Attempt> admitNext() {
    List<Attempt> admitted = new ArrayList<>();
    while (!densestFirst.isEmpty()) {
      Optional<Attempt> starving = starving();
      Attempt next = starving.orElseGet(() -> densestFirst.first().attempt());
      if (allocator.lack(next).isPresent()) {
        break;
      }
      if (starving.isPresent()) {
        lastRescueAt = loop.nowMicros();
      }
      remove(next);
      allocator.admit(next);
      admitted.add(next);
    }
    return admitted;
  }

  void remove(Attempt attempt) {
    Entry entry = oldestFirst.remove(attempt);
    if (entry != null) {
      densestFirst.remove(entry);
    }
  }

  private boolean competesWithStarving(Attempt attempt) {
    return starving()
        .filter(
            oldest ->
                (oldest.needs.memory() > 0 && attempt.needs.memory() > 0)
                    || (oldest.needs.gpus() > 0 && attempt.needs.gpus() > 0))
        .isPresent();
  }

  // Now and then room is held back for the oldest attempt, or small ones would starve it.
  private Optional<Attempt> starving() {
    return oldestFirst.values().stream()
        .findFirst()
        .filter(
            oldest ->
                loop.nowMicros() - Math.max(oldest.sinceMicros(), lastRescueAt)
                    > RESCUE_AFTER_MICROS)
        .map(Entry::attempt);
  }
}
