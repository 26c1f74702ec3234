package dev.edgewise.node.protocol;

import dev.edgewise.api.JobSpec;
import org.jspecify.annotations.Nullable;

/**
 * One attempt as a worker is asked to run it. The spec has its id.
 *
 * @param seat only for one worker of a gang
 */
public record Order(RunId run, String tenant, JobSpec spec, int attempt, @Nullable Seat seat) {
  public Order(RunId run, String tenant, JobSpec spec, int attempt) {
    this(run, tenant, spec, attempt, null);
  }

  /** Returns the job's home, which has its uploads. */
  public String home() {
    return (seat == null ? run : seat.gang()).home();
  }
}
