package dev.edgewise.algorithms.ondisc.simulation;

import java.util.Comparator;
import java.util.PriorityQueue;

/** Simulated time, and what is to happen in it. Events of one moment keep their order of entry. */
final class Events {
  private record Event(long time, long number, Runnable action) {}

  private final PriorityQueue<Event> pending =
      new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::number));
  private long entered;
  private long now;

  long now() {
    return now;
  }

  void after(long delay, Runnable action) {
    pending.add(new Event(Math.addExact(now, delay), entered++, action));
  }

  /** Runs all that is due by then. */
  void runUntil(long time) {
    while (!pending.isEmpty() && pending.element().time() <= time) {
      Event next = pending.remove();
      now = next.time();
      next.action().run();
    }
    now = time;
  }
}
