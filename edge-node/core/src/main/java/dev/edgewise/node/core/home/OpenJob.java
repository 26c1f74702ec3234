package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobEvent;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.event.HomeEvents;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.model.run.Sizes;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A job that its home holds in memory, from submission until its final state is durable. Its times
 * count on from its submission by the monotonic clock, so no wall clock can put them out of order.
 */
public final class OpenJob {
  private final JobViews views;
  private final Loop loop;
  private final long bytes;
  private final @Nullable RunId inheritedRun;
  private final long submittedMicros;
  private JobRecord decided;
  private @Nullable JobRecord durable;
  private PeerMessage.@Nullable Progress progress;
  private @Nullable Set<Runnable> watchers;
  private JobEvent.@Nullable Change lastEvent;
  private int writes;
  private int moves;
  private boolean parked;
  private int weight;
  private @Nullable RunId askedBack;
  private @Nullable TaskArray tasks;

  OpenJob(JobViews views, Loop loop, JobRecord record, Duration age) {
    this.loop = loop;
    this.submittedMicros = loop.nowMicros() - Durations.toMicros(age);
    this.views = views;
    this.decided = record;
    this.bytes = Sizes.of(record.spec());
    this.weight = record.spec().weight();
    this.inheritedRun =
        record.history().stage() instanceof Stage.Dispatched out
                && !record.history().homesBefore().isEmpty()
            ? out.run()
            : null;
  }

  /** Returns what a restart would find. Users see nothing newer, so a crash takes nothing back. */
  public JobRecord durable() {
    return requireNonNull(durable, "the job is not accepted yet");
  }

  public Job toJob() {
    if (parked && !durable().history().isOver()) {
      return views.of(
          durable(), state(), JobViews.PARKED, tasks == null ? Map.of() : tasks.counts());
    }
    return tasks == null || durable().history().isOver()
        ? views.of(durable(), progress)
        : views.of(durable(), tasks.state(), tasks.reason(), tasks.counts());
  }

  /**
   * Has every step that is under way take the job to have left. It never goes on again as this
   * object.
   */
  void park() {
    parked = true;
    decide(decided.history().move(views.home()));
  }

  /** Returns the run that it was out with when it was taken up, if it has had another home. */
  Optional<RunId> inheritedRun() {
    return Optional.ofNullable(inheritedRun);
  }

  boolean isParked() {
    return parked;
  }

  /** Returns the progress of an array that has begun. */
  @Nullable TaskArray tasks() {
    return tasks;
  }

  void track(TaskArray begun) {
    tasks = begun;
  }

  /** Returns its state as users see it, for less than {@link #toJob} costs. */
  JobState state() {
    Stage stage = durable().history().stage();
    if (stage instanceof Stage.Ended ended) {
      return ended.outcome().state();
    }
    if (tasks != null) {
      return tasks.state();
    }
    return progress != null
            && stage instanceof Stage.Dispatched out
            && out.run().equals(progress.run())
        ? progress.state()
        : JobState.QUEUED;
  }

  boolean matches(JobFilter filter) {
    return filter.matches(durable(), state());
  }

  /** Runs the watcher once the job is final. The result withdraws it. */
  public Runnable onceFinal(Runnable watcher) {
    Set<Runnable> all = watchers == null ? new LinkedHashSet<>() : watchers;
    watchers = all;
    all.add(watcher);
    return () -> all.remove(watcher);
  }

  /** Returns the node that a leaving job is promised to. */
  public String heir() {
    return ((Stage.Leaving) durable().history().stage()).heir();
  }

  JobRecord decided() {
    return decided;
  }

  /** Returns it as nodes are to rank it: with the greatest weight of the jobs that wait for it. */
  JobRecord placing() {
    JobSpec spec = decided.spec();
    return weight == spec.weight()
        ? decided
        : new JobRecord(
            decided.key(),
            decided.tenant(),
            spec.toBuilder().weight(weight).build(),
            decided.submittedAt(),
            decided.history());
  }

  int weight() {
    return weight;
  }

  /**
   * Takes on the weight of a job that waits for it, and returns whether that is more than it had.
   */
  boolean inherit(int other) {
    boolean raised = other > weight;
    weight = Math.max(weight, other);
    return raised;
  }

  List<JobInput> inputs() {
    return requireNonNullElse(decided.history().inputs(), decided.spec().inputs());
  }

  Stage stage() {
    return decided.history().stage();
  }

  long bytes() {
    return bytes;
  }

  boolean isAccepted() {
    return durable != null;
  }

  /** Returns whether the latest decision would survive a crash. */
  boolean isSettled() {
    return durable != null && durable.history().equals(decided.history());
  }

  boolean awaitsDisk() {
    return durable == null || writes > 0;
  }

  void writeBegan() {
    writes++;
  }

  void writeEnded() {
    writes--;
  }

  boolean hasRetryLeft() {
    Long dropAt = dropAtMicros();
    return decided.history().attempt() <= decided.spec().retries()
        && (dropAt == null || loop.nowMicros() < dropAt);
  }

  /** Returns a call's deadline by the monotonic clock, if it has one. */
  @Nullable Long dropAtMicros() {
    Duration deadline = decided.spec().deadline();
    return deadline == null || decided.spec().hasTasks()
        ? null
        : submittedMicros + Durations.toMicros(deadline);
  }

  /** Returns whether this is the run that the job is waiting for. */
  boolean isCurrent(RunId run) {
    return stage() instanceof Stage.Dispatched out && out.run().equals(run);
  }

  /** Returns the outcome of cancelling it now, with what its worker last said. */
  AttemptOutcome cancelled() {
    if (tasks != null) {
      return tasks.outcome(JobState.CANCELLED, null);
    }
    return progress != null && isCurrent(progress.run())
        ? progress.as(JobState.CANCELLED)
        : AttemptOutcome.unreported(JobState.CANCELLED, null);
  }

  /** Returns how often its present attempt has moved since this home started. */
  int moves() {
    return moves;
  }

  void askedBack() {
    askedBack = ((Stage.Dispatched) stage()).run();
  }

  /** Takes its worker's refusal, and returns whether that was asked for. */
  boolean declined() {
    boolean moved = askedBack != null && isCurrent(askedBack);
    moves += moved ? 1 : 0;
    decide(decided.history().decline());
    return moved;
  }

  /** Returns whether it is a gang that is out with a gang controller. */
  boolean isWithController() {
    JobHistory history = decided.history();
    return decided.spec().workers() != null
        && stage() instanceof Stage.Dispatched
        && !history.runOf(history.attempt()).orElseThrow().skipsController();
  }

  void decide(JobHistory next) {
    moves = next.attempt() == decided.history().attempt() ? moves : 0;
    decided = decided.with(next);
  }

  void madeDurable(JobRecord record) {
    durable = record;
  }

  void recordProgress(PeerMessage.Progress latest) {
    progress =
        new PeerMessage.Progress(
            latest.run(),
            latest.state(),
            latest.slot(),
            startTime(latest.startedAt(), Duration.ZERO),
            latest.preemptions());
  }

  /** Ends it now. */
  void end(AttemptOutcome outcome) {
    Duration ran = requireNonNullElse(outcome.runTime(), Duration.ZERO);
    AttemptOutcome dated = outcome.withStart(startTime(outcome.startedAt(), ran));
    decide(decided.history().end(dated, now()));
  }

  /** Returns whether its worker has said that the current attempt started. */
  boolean hasStarted() {
    return knownStart() != null;
  }

  private Instant now() {
    return decided.submittedAt().plus(Durations.ofMicros(loop.nowMicros() - submittedMicros));
  }

  private @Nullable Instant knownStart() {
    return progress != null && isCurrent(progress.run()) ? progress.startedAt() : null;
  }

  // A worker dates a start by its own clock, which is believed only as far as it can be right.
  private @Nullable Instant startTime(@Nullable Instant reported, Duration ran) {
    if (reported == null) {
      return null;
    }
    Instant earliest = decided.submittedAt();
    Instant latest = Collections.max(List.of(earliest, now().minus(ran.abs())));
    Instant start = requireNonNullElse(knownStart(), reported);
    return start.isBefore(earliest) || start.isAfter(latest) ? latest : start;
  }

  /** Adds an event, if users would see a change. */
  void publishTo(HomeEvents events) {
    if (isAccepted()) {
      lastEvent = events.add(toJob(), lastEvent);
    }
  }

  boolean wasPublishedAsQueued() {
    return lastEvent == null || lastEvent.state() == JobState.QUEUED;
  }

  void tellWatchers() {
    if (watchers != null) {
      List.copyOf(watchers).forEach(Runnable::run);
    }
  }
}
