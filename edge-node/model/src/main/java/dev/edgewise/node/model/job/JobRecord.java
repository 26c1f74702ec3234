package dev.edgewise.node.model.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Indices;
import dev.edgewise.api.internal.format.Tags;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.ResourceUsage;
import dev.edgewise.node.model.run.RunLocation;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * All that a home keeps of a job.
 *
 * @param key unique at this home; about the microsecond of submission, so it orders lists
 */
public record JobRecord(
    long key, String tenant, JobSpec spec, Instant submittedAt, JobHistory history) {

  private static final int MAX_ID_LENGTH = 128;

  public String id() {
    return requireNonNull(spec.id());
  }

  /** Returns whether it may not be placed yet, as other jobs must succeed first. */
  public boolean isBlocked() {
    return history.inputs() == null && !spec.prerequisites().isEmpty();
  }

  /** Returns the id of its array, if it is a task. */
  public Optional<String> array() {
    return Optional.ofNullable(spec.tags().get(Tags.ARRAY));
  }

  /** Returns the indices of the tasks that an array has to run, as far as they are known. */
  public Indices indices() {
    return history.tasks() == null ? allIndices() : Indices.parse(history.tasks().unsuccessful());
  }

  /** Returns those too that an earlier run has done. */
  public Indices allIndices() {
    if (spec.array() != null) {
      return Indices.parse(spec.array());
    }
    List<JobInput> inputs = requireNonNullElse(history.inputs(), spec.inputs());
    return Indices.below(
        inputs.stream().filter(input -> input.each() && input.job() == null).count());
  }

  /**
   * Returns the job as it is placed. Other jobs' outputs are uploads to it, and a tuned one
   * requires the machine type that was chosen for it.
   */
  public JobSpec placedSpec() {
    JobSpec job =
        history.inputs() == null && spec.tags().isEmpty() && spec.copies() == null
            ? spec
            : forWorker(spec, requireNonNullElse(history.inputs(), spec.inputs()));
    return job.tune() == null || history.machineType() == null
        ? job
        : job.toBuilder()
            .require("tier", job.tune().tier())
            .require("machine", history.machineType())
            .build();
  }

  /** Leaves out what concerns only a job's home, so that a worker of an older release takes it. */
  public static JobSpec forWorker(JobSpec job, List<JobInput> inputs) {
    return job.toBuilder().after(List.of()).tags(Map.of()).copies(null).inputs(inputs).build();
  }

  public JobRecord with(JobHistory changed) {
    return new JobRecord(key, tenant, spec, submittedAt, changed);
  }

  public JobRecord withKey(long newKey) {
    return new JobRecord(newKey, tenant, spec, submittedAt, history);
  }

  /** Returns the job as its heir takes it from a draining home. */
  public JobRecord arrivingFrom(String home) {
    return with(history.arrive(home));
  }

  /** Returns whether this arriving job left as that record, and has come back. */
  public boolean returnsTo(JobRecord left) {
    return left.history.stage() instanceof Stage.Moved && isSameJobAs(left) && isLaterThan(left);
  }

  /** Returns whether it has been handed over more often, which a repeated hand-over has not. */
  public boolean isLaterThan(JobRecord copy) {
    return history.homesBefore().size() > copy.history.homesBefore().size();
  }

  /** Tells a repeated hand-over from another job that happens to have the same id. */
  public boolean isSameJobAs(JobRecord other) {
    return submittedAt.equals(other.submittedAt) && spec.equals(other.spec);
  }

  /** Returns the job under an id that names its former home, for an heir where its own is taken. */
  public JobRecord renamedFor(String home) {
    JobSpec.Builder renamed = spec.toBuilder().id(renamed(id(), home));
    // What belongs with it is as likely to have a namesake there, for which it must not be taken.
    array().ifPresent(array -> renamed.tag(Tags.ARRAY, renamed(array, home)));
    return new JobRecord(
        key,
        tenant,
        renamed.build(),
        submittedAt,
        history.rerunAs() == null ? history : history.replaceBy(renamed(history.rerunAs(), home)));
  }

  /** Returns the id that a job of that home gets at an heir where its own is taken. */
  public static String renamed(String id, String home) {
    String renamed = id + "@" + home;
    return renamed.length() <= MAX_ID_LENGTH
        ? renamed
        : UUID.nameUUIDFromBytes(renamed.getBytes(UTF_8)) + "@" + home;
  }

  /** Returns the job as users see it, given the latest report from its worker, if any. */
  public Job toJob(String home, int copies, PeerMessage.@Nullable Progress progress) {
    AttemptOutcome shown = soFar(progress);
    return toJob(home, copies, shown, reportsOnIt(progress), taskCounts(shown.state()));
  }

  /** The same, for a job that has one copy. */
  public Job toJob(String home, PeerMessage.@Nullable Progress progress) {
    return toJob(home, 1, progress);
  }

  /** Returns an array whose tasks are under way, as users see it. */
  public Job toJob(
      String home, int copies, JobState state, @Nullable String reason, Map<String, Long> tasks) {
    return toJob(home, copies, AttemptOutcome.unreported(state, reason), false, tasks);
  }

  private Job toJob(
      String home, int copies, AttemptOutcome shown, boolean reported, Map<String, Long> tasks) {
    Stage stage = history.stage();
    ResourceUsage usage = requireNonNullElse(shown.usage(), ResourceUsage.UNKNOWN);
    boolean placed = stage instanceof Stage.Ended || stage instanceof Stage.Dispatched;
    return new Job(
        spec,
        tenant,
        stage instanceof Stage.Moved moved ? moved.heir() : home,
        shown.state(),
        placed ? node() : null,
        shown.slot(),
        history.attempt(),
        shown.exitCode(),
        shown.answer() == null ? shown.result() : shown.answer().toResult(),
        withRerun(shown.reason()),
        submittedAt,
        shown.startedAt(),
        stage instanceof Stage.Ended ended ? finishedAt(ended) : null,
        shown.runTime(),
        shown.preemptions(),
        shown.outputs(),
        stage instanceof Stage.Ended || reported ? workerNodes() : List.of(),
        tier(),
        usage.processorTime(),
        usage.memory(),
        tasks,
        history.rerunAs(),
        copies);
  }

  private Map<String, Long> taskCounts(JobState state) {
    if (history.tasks() != null) {
      return history.tasks().countsWithTheRest(state);
    }
    long size = spec.hasTasks() ? allIndices().size() : 0;
    return size == 0 ? Map.of() : Map.of(state.label(), size);
  }

  private @Nullable String withRerun(@Nullable String reason) {
    return history.rerunAs() == null
        ? reason
        : (reason == null ? "" : reason + "; ") + "it was run again as '" + history.rerunAs() + "'";
  }

  private AttemptOutcome soFar(PeerMessage.@Nullable Progress progress) {
    Stage stage = history.stage();
    if (stage instanceof Stage.Ended ended) {
      return ended.outcome();
    }
    if (progress != null && reportsOnIt(progress)) {
      return progress.as(progress.state());
    }
    String reason =
        stage instanceof Stage.Leaving leaving
            ? "it is being handed to " + leaving.heir()
            : stage instanceof Stage.Waiting waiting && !stage.equals(JobHistory.NEW.stage())
                ? waiting.reason()
                : null;
    return AttemptOutcome.unreported(JobState.QUEUED, reason);
  }

  private boolean reportsOnIt(PeerMessage.@Nullable Progress progress) {
    return progress != null
        && history.stage() instanceof Stage.Dispatched out
        && out.run().equals(progress.run());
  }

  // Earlier releases stored the wall clock as it stood, also after it was set back.
  private Instant finishedAt(Stage.Ended ended) {
    return ended.at().isBefore(submittedAt)
        ? submittedAt.plus(requireNonNullElse(ended.outcome().runTime(), Duration.ZERO).abs())
        : ended.at();
  }

  private @Nullable String tier() {
    return history.runOf(history.attempt()).map(JobHistory.Run::tier).orElse(null);
  }

  /** A gang is said to be where its rank 0 is, and nowhere before it starts. */
  private @Nullable String node() {
    return spec.workers() == null
        ? history.runOf(history.attempt()).map(JobHistory.Run::node).orElse(null)
        : workerNodes().stream().findFirst().orElse(null);
  }

  private List<String> workerNodes() {
    List<RunLocation> workers =
        history.runOf(history.attempt()).map(JobHistory.Run::workers).orElse(List.of());
    return workers.isEmpty() ? List.of() : workers.stream().map(RunLocation::node).toList();
  }
}
