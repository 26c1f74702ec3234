package dev.edgewise.node.model.job;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Tags;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
   * @param withTasks admits the tasks of every array; otherwise only their array's tag does
   */
  public record Criteria(
      List<JobState> states, Map<String, String> tags, @Nullable Instant since, boolean withTasks) {
    public static final Criteria NONE = new Criteria(List.of(), Map.of(), null);
    public static final Criteria WITH_TASKS = new Criteria(List.of(), Map.of(), null, true);

    public Criteria(List<JobState> states, Map<String, String> tags, @Nullable Instant since) {
      this(states, tags, since, false);
    }

    /** Returns the id of the array whose tasks it selects, if it does. */
    public Optional<String> array() {
      return Optional.ofNullable(tags.get(Tags.ARRAY));
    }
  }

  public JobFilter {
    criteria = requireNonNullElse(criteria, Criteria.NONE); // Protocol 3 has none.
  }

  public JobFilter(@Nullable String tenant, @Nullable JobState state, long beforeKey, int limit) {
    this(tenant, state, beforeKey, limit, Criteria.NONE);
  }

  public boolean matches(Job job) {
    return admits(job.state()) && matches(job.tenant(), job.spec().tags(), job.submittedAt());
  }

  public boolean matches(JobRecord job, JobState inState) {
    return admits(inState) && matches(job.tenant(), job.spec().tags(), job.submittedAt());
  }

  /** Returns whether this is the array whose tasks it selects, whatever their states. */
  public boolean reachesTasksOf(JobRecord array) {
    Map<String, String> tags = new HashMap<>(array.spec().tags());
    tags.put(Tags.ARRAY, array.id());
    return array.spec().hasTasks()
        && criteria.array().isPresent()
        && matches(array.tenant(), tags, array.submittedAt());
  }

  /** Returns the same filter, for the tasks of another array. */
  public JobFilter forTasksOf(String array) {
    Map<String, String> tags = new HashMap<>(criteria.tags());
    tags.put(Tags.ARRAY, array);
    return new JobFilter(
        tenant, state, beforeKey, limit, new Criteria(criteria.states(), tags, criteria.since()));
  }

  /** Returns the final states that it admits. */
  public List<JobState> finalStates() {
    return Stream.of(JobState.values()).filter(each -> each.isFinal() && admits(each)).toList();
  }

  public boolean admits(JobState candidate) {
    return (state == null || state == candidate)
        && (criteria.states().isEmpty() || criteria.states().contains(candidate));
  }

  private boolean matches(String ofTenant, Map<String, String> tags, Instant submittedAt) {
    return (tenant == null || tenant.equals(ofTenant))
        && (!tags.containsKey(Tags.ARRAY) || criteria.withTasks() || criteria.array().isPresent())
        && tags.entrySet().containsAll(criteria.tags().entrySet())
        && (criteria.since() == null || !submittedAt.isBefore(criteria.since()));
  }
}
