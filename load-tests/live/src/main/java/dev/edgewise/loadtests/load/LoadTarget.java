package dev.edgewise.loadtests.load;

import java.util.concurrent.CompletionStage;

/** A system under load. The driver treats Edgewise and other schedulers alike. */
public interface LoadTarget {
  /**
   * Sends a job without blocking. The stage completes with its result, or fails with an exception
   * whose message names the kind of error.
   */
  CompletionStage<?> run(long index, Arrivals.Arrival job);
}
