package dev.edgewise.node.model.run;

import dev.edgewise.api.JobSpec;
import org.jspecify.annotations.Nullable;

/**
 * One attempt as a worker is asked to run it. The spec has its id.
 *
 * @param position only for one worker of a gang
 * @param call only for a call, whose spec then also has its function's resources
 */
public record Assignment(
    RunId run,
    String tenant,
    JobSpec spec,
    int attempt,
    @Nullable GangPosition position,
    @Nullable CallTerms call) {
  public Assignment(
      RunId run, String tenant, JobSpec spec, int attempt, @Nullable GangPosition position) {
    this(run, tenant, spec, attempt, position, null);
  }

  public Assignment(RunId run, String tenant, JobSpec spec, int attempt) {
    this(run, tenant, spec, attempt, null);
  }

  /** Returns the job's home, which has its uploads. */
  public String home() {
    return (position == null ? run : position.gang()).home();
  }
}
