package dev.edgewise.node.model.job;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobState;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.node.Rental;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.model.run.RunLocation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part of a job that changes, and the only moves that change it.
 *
 * <pre>
 * Waiting    - dispatch -> Dispatched   a node can take it
 * Waiting    - hold     -> Waiting      none can
 * Waiting    - release  -> Waiting      the jobs that it needs have succeeded
 * Dispatched - decline  -> Waiting      it never started, so the attempt number stays
 * Dispatched - retry    -> Waiting      it failed, timed out or was lost, with retries left
 * Waiting    - leave    -> Leaving      its home is draining; at the heir it arrives as Waiting
 * any        - move     -> Moved        its heir or successor has journalled it
 * any but Ended - end   -> Ended        an outcome that stands, a cancellation, or a revoked heir
 * </pre>
 *
 * @param declines how often the current attempt was declined
 * @param runs where each attempt went, which is where its log is
 * @param formerHomes the nodes that handed it on, once for each time; null if there are none
 * @param machineType what tuning chose for it; kept here, as its spec must stay what was sent
 * @param inputs its inputs with other jobs' outputs filled in, once all that it waits for has
 *     succeeded
 * @param tasks for an array that has ended, or that runs another again
 * @param rerunAs the id of the job that runs it again
 */
public record JobHistory(
    int attempt,
    int dispatches,
    int declines,
    List<Run> runs,
    Stage stage,
    @Nullable List<String> formerHomes,
    @Nullable String machineType,
    @Nullable List<JobInput> inputs,
    @Nullable TaskTally tasks,
    @Nullable String rerunAs) {
  public static final JobHistory NEW =
      new JobHistory(
          1,
          0,
          0,
          List.of(),
          new Stage.Waiting("not yet dispatched", null),
          null,
          null,
          null,
          null,
          null);

  /**
   * The last dispatch of one attempt. A gang's goes to its gang controller, and gains workers when
   * it starts. One in a cloud names its tier.
   */
  public record Run(
      int attempt, String node, RunId id, List<RunLocation> workers, @Nullable String tier) {
    public Run {
      workers = List.copyOf(requireNonNullElse(workers, List.of()));
    }

    /** Returns whether it is a gang of one that went straight to its node, with no controller. */
    public boolean skipsController() {
      return workers.size() == 1 && workers.get(0).id().equals(id);
    }

    /** Returns the runs that have its logs. The first has its outputs. */
    public List<RunLocation> sources() {
      return workers.isEmpty() ? List.of(new RunLocation(node, id)) : workers;
    }
  }

  public JobHistory {
    requireNonNull(runs);
    requireNonNull(stage);
  }

  public static JobHistory forMachineType(@Nullable String type) {
    return type == null
        ? NEW
        : new JobHistory(1, 0, 0, List.of(), NEW.stage, null, type, null, null, null);
  }

  /**
   * Begins a job that is not journalled. A restart may give its key to another job, so its runs are
   * numbered by its home's incarnation.
   */
  public static JobHistory unjournalled(long incarnation) {
    return new JobHistory(
        1,
        (int) (1 + incarnation % 1_000_000) * 1_000,
        0,
        List.of(),
        NEW.stage,
        null,
        null,
        null,
        null,
        null);
  }

  public Optional<Run> runOf(int wanted) {
    for (Run run : runs) {
      if (run.attempt() == wanted) {
        return Optional.of(run);
      }
    }
    return Optional.empty();
  }

  /** The flag is for a gang of one that goes straight to its node. */
  public JobHistory dispatch(
      RunId id, NodeProfile worker, @Nullable CloudOffer cloudOffer, boolean gangOfOne) {
    Rental rental = (cloudOffer == null ? worker : cloudOffer.machine()).rental();
    require(Stage.Waiting.class, "dispatch");

    List<Run> extended = new ArrayList<>(runs);
    extended.add(
        new Run(
            attempt,
            worker.name(),
            id,
            gangOfOne ? List.of(new RunLocation(worker.name(), id)) : List.of(),
            rental == null ? null : rental.tier()));
    return next(
        attempt,
        id.dispatch(),
        declines,
        List.copyOf(extended),
        new Stage.Dispatched(
            id, worker.name(), worker.store(), cloudOffer == null ? null : cloudOffer.id()));
  }

  /**
   * Gives a job an attempt whose outcome nobody can report, as its former home may have made one.
   */
  public JobHistory presumeStarted(String formerHome, long key) {
    require(Stage.Waiting.class, "presume a start of");
    RunId id = new RunId(formerHome, key, dispatches + 1);
    return next(
        attempt,
        id.dispatch(),
        declines,
        Stream.concat(runs.stream(), Stream.of(new Run(attempt, formerHome, id, List.of(), null)))
            .toList(),
        new Stage.Dispatched(id, formerHome, "", null));
  }

  /** The tier is null at the edge. A report that is repeated does not take it away. */
  public JobHistory gangStarted(List<RunLocation> workers, @Nullable String tier) {
    require(Stage.Dispatched.class, "start the gang of");
    List<Run> started =
        runs.stream()
            .map(
                run ->
                    run.attempt() == attempt
                        ? new Run(
                            attempt,
                            run.node(),
                            run.id(),
                            workers,
                            tier == null ? run.tier() : tier)
                        : run)
            .toList();
    return next(attempt, dispatches, declines, started, stage);
  }

  /** Notes that all that it waits for has succeeded. */
  public JobHistory release(List<JobInput> resolved) {
    require(Stage.Waiting.class, "release");
    return new JobHistory(
        attempt,
        dispatches,
        declines,
        runs,
        NEW.stage,
        formerHomes,
        machineType,
        resolved,
        tasks,
        rerunAs);
  }

  public JobHistory hold(String reason) {
    require(Stage.Waiting.class, "hold");
    return next(attempt, dispatches, declines, runs, new Stage.Waiting(reason, null));
  }

  public JobHistory decline() {
    require(Stage.Dispatched.class, "decline");
    return next(
        attempt,
        dispatches,
        declines + 1,
        List.copyOf(runs.subList(0, runs.size() - 1)),
        NEW.stage);
  }

  public JobHistory retry(String reason, Instant notBefore) {
    require(Stage.Dispatched.class, "retry");
    return next(attempt + 1, dispatches, 0, runs, new Stage.Waiting(reason, notBefore));
  }

  public JobHistory end(AttemptOutcome outcome, Instant at) {
    if (stage instanceof Stage.Ended) {
      throw new IllegalStateException("cannot end a job that is " + stage);
    }
    return next(attempt, dispatches, declines, runs, new Stage.Ended(outcome, at));
  }

  public JobHistory tally(TaskTally ended) {
    return new JobHistory(
        attempt,
        dispatches,
        declines,
        runs,
        stage,
        formerHomes,
        machineType,
        inputs,
        ended,
        rerunAs);
  }

  public JobHistory replaceBy(String id) {
    return new JobHistory(
        attempt, dispatches, declines, runs, stage, formerHomes, machineType, inputs, tasks, id);
  }

  /** Begins the job that runs this one again, with the same inputs if this one had got them. */
  public JobHistory forRerun() {
    require(Stage.Ended.class, "run again");
    // An array that was cancelled before it began still has the tally with which it was made.
    TaskTally kept =
        tasks == null
            ? null
            : tasks.forRerun(
                tasks.outputs().isEmpty()
                    ? ((Stage.Ended) stage).outcome().outputs()
                    : tasks.outputs());
    return new JobHistory(1, 0, 0, List.of(), NEW.stage, null, machineType, inputs, kept, null);
  }

  public JobHistory leave(String heir) {
    require(Stage.Waiting.class, "hand over");
    return next(attempt, dispatches, declines, runs, new Stage.Leaving(heir));
  }

  public JobHistory move(String heir) {
    return next(attempt, dispatches, declines, runs, new Stage.Moved(heir));
  }

  /** Returns whether this home has nothing more to do for the job. */
  public boolean isOver() {
    return stage instanceof Stage.Ended || stage instanceof Stage.Moved;
  }

  /** Gives up a job that cannot go on. */
  public JobHistory lostUnlessOver(String reason, Instant at) {
    return isOver() ? this : end(AttemptOutcome.unreported(JobState.LOST, reason), at);
  }

  JobHistory arrive(String from) {
    List<String> homes = Stream.concat(homesBefore().stream(), Stream.of(from)).toList();
    return new JobHistory(
        attempt,
        dispatches,
        declines,
        runs,
        stage instanceof Stage.Leaving ? NEW.stage : stage,
        homes,
        machineType,
        inputs,
        tasks,
        rerunAs);
  }

  public List<String> homesBefore() {
    return requireNonNullElse(formerHomes, List.of());
  }

  private JobHistory next(
      int newAttempt, int newDispatches, int newDeclines, List<Run> newRuns, Stage newStage) {
    return new JobHistory(
        newAttempt,
        newDispatches,
        newDeclines,
        newRuns,
        newStage,
        formerHomes,
        machineType,
        inputs,
        tasks,
        rerunAs);
  }

  private void require(Class<? extends Stage> expected, String move) {
    if (!expected.isInstance(stage)) {
      throw new IllegalStateException("cannot " + move + " a job that is " + stage);
    }
  }
}
