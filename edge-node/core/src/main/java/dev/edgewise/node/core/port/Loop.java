package dev.edgewise.node.core.port;

import java.time.Instant;

/**
 * The one thread that owns a node's state, and its clocks. Tasks run one at a time, and never from
 * inside the call that asked for them.
 */
public interface Loop {
  /** Returns a monotonic, positive time, for durations. */
  long nowMicros();

  /** Returns the time of day, for people and for what outlives the process. It may jump. */
  Instant wallTime();

  /** Runs a task after those already due, in the order given. */
  void later(Runnable task);

  /** Runs a task once the delay has passed, and no sooner. */
  Alarm after(long delayMicros, Runnable task);

  /** Returns how many jobs one task should deal with before it lets others run. */
  default int stepsPerTurn() {
    return 256;
  }

  /** A task that has yet to run. */
  interface Alarm {
    void cancel();
  }
}
