package dev.edgewise.node.core.home;

import dev.edgewise.node.core.port.Loop;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Takes a step for each item, so many in one turn of the loop. A change that touches every job of a
 * long queue thus leaves room for heartbeats and requests. An item waits here once at most.
 */
final class PacedQueue<T> {
  private final Loop loop;
  private final Consumer<T> step;
  private final Set<T> waiting = new LinkedHashSet<>();
  private int stepsLeft;
  private boolean busy;

  /** The step must check that its item still needs it. */
  PacedQueue(Loop loop, Consumer<T> step) {
    this.loop = loop;
    this.step = step;
    this.stepsLeft = loop.stepsPerTurn();
  }

  /** Takes the first steps at once, unless the turn's share is used up. */
  void addAll(Collection<T> items) {
    waiting.addAll(items);
    if (!busy) {
      work();
    }
  }

  boolean contains(T item) {
    return waiting.contains(item);
  }

  private void work() {
    busy = true;
    try {
      while (stepsLeft > 0 && !waiting.isEmpty()) {
        T next = waiting.iterator().next();
        waiting.remove(next);
        stepsLeft--;
        step.accept(next);
      }
    } finally {
      busy = !waiting.isEmpty();
      if (busy) {
        loop.after(
            0,
            () -> {
              stepsLeft = loop.stepsPerTurn();
              work();
            });
      }
    }
  }
}
