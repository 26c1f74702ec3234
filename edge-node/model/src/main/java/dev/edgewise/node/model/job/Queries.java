package dev.edgewise.node.model.job;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.algorithms.hived.Usage;
import dev.edgewise.api.Explanation;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.AuditEntry;
import dev.edgewise.api.internal.Rerun;
import dev.edgewise.node.model.peer.Query;
import dev.edgewise.node.model.run.Answer;
import dev.edgewise.node.model.run.LogChunk;
import dev.edgewise.node.model.run.RunId;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The questions about jobs, their runs and their homes, and the answers to them. */
public interface Queries {
  /** A job, where the logs of its attempts are, and for a call with raw bytes its answer. */
  record Found(
      Job job, List<JobHistory.Run> runs, List<String> formerHomes, @Nullable Answer answer) {
    public static Found of(Job job, JobHistory history) {
      Answer answer =
          job.spec().contentType() != null && history.stage() instanceof Stage.Ended ended
              ? ended.outcome().answer()
              : null;
      return new Found(job, history.runs(), history.homesBefore(), answer);
    }
  }

  /** A job with its place in the list. */
  record Keyed(long key, Job job) {}

  /** The newest matching jobs of one home, and whether it has more. */
  record Listing(List<Keyed> jobs, boolean more) {}

  /** A home's latest jobs without their payloads, and a number that changes when they do. */
  record Recent(long changes, List<Keyed> jobs) {}

  /** One node's delay to each of its peers. */
  record Delays(Map<String, Long> oneWayMicros) {}

  /** The tenants that own cells. */
  record Cells(List<Usage> items) {}

  /** To a home. Refused with 404 if it has no such job. */
  @JsonTypeName("GetJob")
  record GetJob(String tenant, String id, Duration hold) implements Query<Found> {}

  /** To a home. */
  @JsonTypeName("CancelJob")
  record CancelJob(String tenant, String id) implements Query<Found> {}

  /** To a home. */
  @JsonTypeName("ExplainJob")
  record ExplainJob(String tenant, String id) implements Query<Explanation> {}

  /** To a home. */
  @JsonTypeName("ListJobs")
  record ListJobs(JobFilter filter) implements Query<Listing> {}

  /** Numbers of jobs, by the label of their state. */
  record Counts(Map<String, Long> byState) {}

  /** To a home, which holds the answer while any job that matches is unfinished. */
  @JsonTypeName("CountJobs")
  record CountJobs(JobFilter filter, Duration hold) implements Query<Counts> {}

  /** To a home, which answers with how many it has cancelled, once that is durable. */
  @JsonTypeName("CancelJobs")
  record CancelJobs(JobFilter filter) implements Query<Counts> {
    @Override
    public Duration hold() {
      return Duration.ofSeconds(45);
    }
  }

  /** To a home. With ids, it runs those again, and else the jobs that the filter selects. */
  @JsonTypeName("RerunJobs")
  record RerunJobs(JobFilter filter, List<String> ids) implements Query<Rerun> {
    @Override
    public Duration hold() {
      return Duration.ofSeconds(45);
    }
  }

  /** To a home, which answers with no jobs if nothing has changed. */
  @JsonTypeName("RecentJobs")
  record RecentJobs(long knownChanges, int limit) implements Query<Recent> {}

  /** To a home. */
  @JsonTypeName("GetDelays")
  record GetDelays() implements Query<Delays> {}

  /** To a home: whether it could send a job to that node now. */
  @JsonTypeName("Reaches")
  record Reaches(String node) implements Query<Boolean> {}

  /** The jobs of a submission in its order, and whether it made any of them. */
  record Submitted(List<Job> jobs, boolean anyNew) {}

  /**
   * Passes on a client's submission, to the node that may have it already.
   *
   * @param from the node that passes it on, and has its uploads
   * @param formerHomes the nodes after which its jobs may have been renamed
   * @param together whether the jobs are a pipeline
   */
  @JsonTypeName("Resubmit")
  record Resubmit(
      String from,
      List<String> formerHomes,
      AuditEntry.Actor by,
      List<JobSpec> jobs,
      boolean together)
      implements Query<Submitted> {
    /** The first protocol that has it. */
    public static final int PROTOCOL = 5;

    @Override
    public Duration hold() {
      return Duration.ofSeconds(30);
    }
  }

  /** To a node that is to leave. */
  @JsonTypeName("Drain")
  record Drain() implements Query<Admin.DrainStatus> {}

  /** To a node that is to stop, and to come back with all that it has. */
  @JsonTypeName("DrainForRestart")
  record DrainForRestart() implements Query<Admin.RestartStatus> {
    /** The first protocol that has it. */
    public static final int PROTOCOL = 5;
  }

  /** From a draining home to its heir. */
  @JsonTypeName("Adopt")
  record Adopt(String from, List<JobRecord> jobs) implements Query<Boolean> {
    @Override
    public Duration hold() {
      return Duration.ofSeconds(30);
    }
  }

  /** To a worker. */
  @JsonTypeName("ReadLog")
  record ReadLog(RunId run, long offset) implements Query<LogChunk> {}

  /** To a worker, which answers with words to follow "it is". */
  @JsonTypeName("DescribeRun")
  record DescribeRun(RunId run) implements Query<String> {}

  /** To the gang controller, which refuses a gang that can never run. */
  @JsonTypeName("CheckGang")
  record CheckGang(String tenant, JobSpec gang) implements Query<Boolean> {}

  /** To the gang controller. A null tenant means all. */
  @JsonTypeName("GetCells")
  record GetCells(@Nullable String tenant) implements Query<Cells> {}

  /** To the coordinator, which names the machine type for a tuned job's next run. */
  @JsonTypeName("ChooseMachine")
  record ChooseMachine(String tenant, String kind, JobSpec.Tune tune, long memoryBytes, int cpus)
      implements Query<String> {}

  /** To the coordinator, from the home of a tuned job that has ended. */
  @JsonTypeName("TunedRun")
  record TunedRun(
      String tenant,
      String kind,
      JobSpec.Tune tune,
      String type,
      Duration runTime,
      boolean completed)
      implements Query<Boolean> {}
}
