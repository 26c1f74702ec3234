package dev.edgewise.node.core.port;

import dev.edgewise.api.Job;

/** Hears what is worth counting. Called on the node's loop. */
public interface CoreMetrics {
  /** A job of this home reached its final state. */
  default void jobEnded(Job job) {}

  /** A worker sent back one of this home's offers. */
  default void offerDeclined() {}

  /** A waiting job was taken back from its worker, to go to another. */
  default void jobMoved() {}

  /** This worker paused an attempt. */
  default void preempted() {}

  /** This worker launched an instance of a function. */
  default void instanceStarted() {}

  /** An instance on this worker ended, or did not start, although it was wanted. */
  default void instanceFailed() {}

  /** An attempt on this worker ran to its end. */
  default void runMeasured(long expectedMicros, long actualMicros) {}
}
