package dev.edgewise.node.model.run;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.JobSpec;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One attempt as a worker is asked to run it. The spec has its id.
 *
 * @param position only for one worker of a gang
 * @param call only for a call, whose spec then also has its function's resources
 * @param nearby by checksum, a node of the worker's site that made an input and should still have
 *     it
 * @param successor the node that has taken the job over; only its worker fills this in
 */
public record Assignment(
    RunId run,
    String tenant,
    JobSpec spec,
    int attempt,
    @Nullable GangPosition position,
    @Nullable CallTerms call,
    Map<String, String> nearby,
    @Nullable String successor) {
  public Assignment {
    nearby = requireNonNullElse(nearby, Map.of()); // Protocol 3 has none.
  }

  public Assignment(
      RunId run, String tenant, JobSpec spec, int attempt, @Nullable GangPosition position) {
    this(run, tenant, spec, attempt, position, null, Map.of(), null);
  }

  public Assignment(RunId run, String tenant, JobSpec spec, int attempt) {
    this(run, tenant, spec, attempt, null);
  }

  /** Returns the run of the whole job, which for a gang's worker is not its own. */
  public RunId jobRun() {
    return position == null ? run : position.gang();
  }

  /** Returns it as a job of that node. */
  public Assignment ownedBy(String owner) {
    return owner.equals(home())
        ? this
        : new Assignment(run, tenant, spec, attempt, position, call, nearby, owner);
  }

  /** Returns the job's home, which has its uploads. */
  public String home() {
    return requireNonNullElse(successor, jobRun().home());
  }
}
