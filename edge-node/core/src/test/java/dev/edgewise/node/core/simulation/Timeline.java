package dev.edgewise.node.core.simulation;

import dev.edgewise.api.internal.format.Durations;
import java.time.Duration;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Simulated time. Events at one instant run in the order they were scheduled. */
public final class Timeline {
  private record Event(long at, long id, Runnable action) {}

  private final PriorityQueue<Event> events =
      new PriorityQueue<>(
          (a, b) -> a.at != b.at ? Long.compare(a.at, b.at) : Long.compare(a.id, b.id));
  private long now = TimeUnit.DAYS.toMicros(1);
  private long scheduled;

  public long now() {
    return now;
  }

  public long eventCount() {
    return scheduled;
  }

  public void after(long delayMicros, Runnable action) {
    events.add(new Event(now + delayMicros, scheduled++, action));
  }

  public void runFor(Duration duration) {
    runUntil(() -> false, duration);
  }

  /** Returns false if the time ran out first. */
  public boolean runUntil(BooleanSupplier condition, Duration longest) {
    long end = now + Durations.toMicros(longest);
    while (!condition.getAsBoolean()) {
      if (events.isEmpty() || events.peek().at > end) {
        now = end;
        return false;
      }
      Event next = events.remove();
      now = next.at;
      next.action.run();
    }
    return true;
  }
}
