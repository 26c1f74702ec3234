package dev.edgewise.node.model.job;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Selects the newest jobs below a key. A null tenant or state matches any. */
public record JobFilter(
    @Nullable String tenant,
    @Nullable JobState state,
    long beforeKey,
    int limit,
    Criteria criteria) {
  /**
   * What a job must also meet.
   *
   * @param states any one of them, unless there are none
   * @param tags all of them
   * @param since the earliest that it was submitted
   */
  public record Criteria(List<JobState> states, Map<String, String> tags, @Nullable Instant since) {
    public static final Criteria NONE = new Criteria(List.of(), Map.of(), null);
  }

  public JobFilter {
    criteria = requireNonNullElse(criteria, Criteria.NONE); // Protocol 3 has none.
  }

  public JobFilter(@Nullable String tenant, @Nullable JobState state, long beforeKey, int limit) {
    this(tenant, state, beforeKey, limit, Criteria.NONE);
  }

  public boolean matches(Job job) {
    return admits(job.state()) && matches(job.tenant(), job.spec(), job.submittedAt());
  }

  public boolean matches(JobRecord job, JobState inState) {
    return admits(inState) && matches(job.tenant(), job.spec(), job.submittedAt());
  }

  /** Returns the final states that it admits. */
  public List<JobState> finalStates() {
    return Stream.of(JobState.values()).filter(each -> each.isFinal() && admits(each)).toList();
  }

  private boolean admits(JobState candidate) {
    return (state == null || state == candidate)
        && (criteria.states().isEmpty() || criteria.states().contains(candidate));
  }

  private boolean matches(String ofTenant, JobSpec spec, Instant submittedAt) {
    return (tenant == null || tenant.equals(ofTenant))
        && spec.tags().entrySet().containsAll(criteria.tags().entrySet())
        && (criteria.since() == null || !submittedAt.isBefore(criteria.since()));
  }
}
