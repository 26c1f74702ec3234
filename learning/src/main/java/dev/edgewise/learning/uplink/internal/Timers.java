package dev.edgewise.learning.uplink.internal;

/** Runs tasks later, on the clock and under the same exclusion as the caller's other calls. */
public interface Timers {
  /** Returns what cancels the task. */
  Runnable after(long delay, Runnable task);
}
