package dev.edgewise.node.model.run;

import dev.edgewise.api.JobSpec;
import org.jspecify.annotations.Nullable;

/**
 * One attempt as a worker is asked to run it. The spec has its id.
 *
 * @param position only for one worker of a gang
 */
public record Assignment(
    RunId run, String tenant, JobSpec spec, int attempt, @Nullable GangPosition position) {
  public Assignment(RunId run, String tenant, JobSpec spec, int attempt) {
    this(run, tenant, spec, attempt, null);
  }

  /** Returns the job's home, which has its uploads. */
  public String home() {
    return (position == null ? run : position.gang()).home();
  }
}
