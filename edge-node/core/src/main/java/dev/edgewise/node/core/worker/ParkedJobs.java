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
final class ParkedJobs {
  private static final long RESCUE_AFTER_MICROS = 30_000_000;

  private record Parked(Attempt attempt, long work, long sinceMicros) {}

  private final Loop loop;
  private final Allocator allocator;
  private final Map<Attempt, Parked> oldestFirst = new LinkedHashMap<>();
  private final NavigableSet<Parked> densestFirst =
      new TreeSet<>(
          Comparator.<Parked>comparingDouble(
                  parked -> (double) parked.work() / parked.attempt().spec.weight())
              .thenComparingLong(parked -> parked.attempt().arrival));
  private long lastRescueAt;

  ParkedJobs(Loop loop, Allocator allocator) {
    this.loop = loop;
    this.allocator = allocator;
  }

  boolean contains(Attempt attempt) {
    return oldestFirst.containsKey(attempt);
  }

  /** Returns true if the attempt may run, and otherwise parks it. */
  boolean admitOrPark(Attempt attempt) {
    if (allocator.isAdmitted(attempt)
        || (allocator.lack(attempt).isEmpty() && !competesWithStarving(attempt))) {
      allocator.admit(attempt);
      return true;
    }
    Parked parked = new Parked(attempt, attempt.remainingMicros(), loop.nowMicros());
    oldestFirst.put(attempt, parked);
    densestFirst.add(parked);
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
    Parked parked = oldestFirst.remove(attempt);
    if (parked != null) {
      densestFirst.remove(parked);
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

  // Now and then room is held back for the oldest parked attempt, or small ones would starve it.
  private Optional<Attempt> starving() {
    return oldestFirst.values().stream()
        .findFirst()
        .filter(
            oldest ->
                loop.nowMicros() - Math.max(oldest.sinceMicros(), lastRescueAt)
                    > RESCUE_AFTER_MICROS)
        .map(Parked::attempt);
  }
}
