package dev.edgewise.node.calls;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.edgewise.api.Explanation;
import dev.edgewise.api.Job;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.node.home.History;
import dev.edgewise.node.home.JobRecord;
import dev.edgewise.node.journal.JobFilter;
import dev.edgewise.node.protocol.LogChunk;
import dev.edgewise.node.protocol.RunId;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A question for another node, and the type of its answer. Asking twice is harmless. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "is")
@JsonSubTypes({
  @JsonSubTypes.Type(ContentQuery.class),
  @JsonSubTypes.Type(GangQuery.class),
  @JsonSubTypes.Type(FleetQuery.class),
  @JsonSubTypes.Type(Query.Reaches.class),
  @JsonSubTypes.Type(Query.GetJob.class),
  @JsonSubTypes.Type(Query.CancelJob.class),
  @JsonSubTypes.Type(Query.ExplainJob.class),
  @JsonSubTypes.Type(Query.ListJobs.class),
  @JsonSubTypes.Type(Query.GetDelays.class),
  @JsonSubTypes.Type(Query.GetActivity.class),
  @JsonSubTypes.Type(Query.RecentJobs.class),
  @JsonSubTypes.Type(Query.Drain.class),
  @JsonSubTypes.Type(Query.Adopt.class),
  @JsonSubTypes.Type(Query.ReadLog.class),
  @JsonSubTypes.Type(Query.DescribeRun.class)
})
public sealed interface Query<T> permits Query.OfJobs, ContentQuery, GangQuery, FleetQuery {
  Class<T> answerType();

  /** Returns how much longer than usual the answer may take. */
  default Duration hold() {
    return Duration.ZERO;
  }

  /** A question about jobs, their runs or their homes. */
  sealed interface OfJobs<T> extends Query<T> {}

  /** A job, and where the logs of its attempts are. */
  record Found(Job job, List<History.Run> runs, List<String> formerHomes) {
    public static Found of(Job job, History history) {
      return new Found(job, history.runs(), history.homesBefore());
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

  /** To a home. Refused with 404 if it has no such job. */
  record GetJob(String tenant, String id, Duration hold) implements OfJobs<Found> {
    @Override
    public Class<Found> answerType() {
      return Found.class;
    }
  }

  /** To a home. */
  record CancelJob(String tenant, String id) implements OfJobs<Found> {
    @Override
    public Class<Found> answerType() {
      return Found.class;
    }
  }

  /** To a home. */
  record ExplainJob(String tenant, String id) implements OfJobs<Explanation> {
    @Override
    public Class<Explanation> answerType() {
      return Explanation.class;
    }
  }

  /** To a home. */
  record ListJobs(JobFilter filter) implements OfJobs<Listing> {
    @Override
    public Class<Listing> answerType() {
      return Listing.class;
    }
  }

  /** To a home. */
  record GetDelays() implements OfJobs<Delays> {
    @Override
    public Class<Delays> answerType() {
      return Delays.class;
    }
  }

  /** To a home, which answers with no jobs if nothing has changed. */
  record RecentJobs(long knownChanges, int limit) implements OfJobs<Recent> {
    @Override
    public Class<Recent> answerType() {
      return Recent.class;
    }
  }

  /** To any node. A null tenant means all. */
  record GetActivity(@Nullable String tenant, Duration window, int maxTracks)
      implements OfJobs<Activity> {
    @Override
    public Class<Activity> answerType() {
      return Activity.class;
    }
  }

  /** To a node that is to leave. */
  record Drain() implements OfJobs<Admin.DrainStatus> {
    @Override
    public Class<Admin.DrainStatus> answerType() {
      return Admin.DrainStatus.class;
    }
  }

  /** From a draining home to its heir. */
  record Adopt(String from, List<JobRecord> jobs) implements OfJobs<Boolean> {
    @Override
    public Class<Boolean> answerType() {
      return Boolean.class;
    }

    @Override
    public Duration hold() {
      return Duration.ofSeconds(30);
    }
  }

  /** To a worker. */
  record ReadLog(RunId run, long offset) implements OfJobs<LogChunk> {
    @Override
    public Class<LogChunk> answerType() {
      return LogChunk.class;
    }
  }

  /** To a worker. */
  record DescribeRun(RunId run) implements OfJobs<String> {
    @Override
    public Class<String> answerType() {
      return String.class;
    }
  }

  /** To a home: whether it could send a job to that node now. */
  record Reaches(String node) implements OfJobs<Boolean> {
    @Override
    public Class<Boolean> answerType() {
      return Boolean.class;
    }
  }
}
