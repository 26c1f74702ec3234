package dev.edgewise.loadtests.load;

import java.util.concurrent.CompletionStage;

/** A system under load. The driver knows no more of Edgewise than of its peers. */
public interface Subject {
  /**
   * Sends a job without blocking. The stage completes with its result, or fails with an exception
   * whose message names the kind of error.
   */
  CompletionStage<?> run(long index, Arrivals.Arrival job);
}
