package dev.edgewise.node.core.worker;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.algorithms.ondisc.Overruns;
import dev.edgewise.algorithms.ondisc.internal.Needs;
import dev.edgewise.algorithms.ondisc.internal.Request;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.learning.JobKind;
import dev.edgewise.node.core.learning.RunTimeBasis;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.ResourceUsage;
import dev.edgewise.node.model.run.RunId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One run on this worker, and the account of its time.
 *
 * <pre>
 * WAITING  -> STARTING   it gets its slot for the first time; the start is being journalled
 * STARTING -> WAITING    it is a call, and its function has gone cold
 * STARTING -> RUNNING    the start is durable, and it is launched
 * RUNNING  -> PAUSING    a denser job wants the slot; a handler runs on until its checkpoint
 * PAUSING  -> PAUSED     the pause took effect
 * PAUSING, PAUSED -> RUNNING   its turn again
 * RUNNING, PAUSING, PAUSED -> FINISHING   its own code is over; its outputs are being stored
 * any      -> STOPPING   cancelled, timed out, or the node is stopping
 * </pre>
 */
final class Attempt {
  enum Phase {
    WAITING,
    STARTING,
    RUNNING,
    PAUSING,
    PAUSED,
    FINISHING,
    STOPPING
  }

  /** The steps that need more than the attempt itself. */
  interface Host {
    /** Journals the start, then calls {@link #launch}. */
    void start(Attempt attempt);

    void changed(Attempt attempt);

    void timedOut(Attempt attempt);
  }

  /** A run this short will most likely have ended before its home could show it running. */
  static final long BRIEF_MICROS = 10_000;

  private static final long LEAST_RAISE_MICROS = 10_000;
  private static final int TURNS_KEPT = 32;

  final RunId run;
  final JobSpec spec;
  final JobKind kind;
  final RunTimeBasis basis;
  final Request request;
  final Needs needs;
  final long arrival;

  /** The age, in draws of its size class, that the size model has been told of. */
  double observedAge;

  /** When its home was last told that it could move. */
  long proposedAt;

  /** When it reached this worker. */
  final long since;

  private final Loop loop;
  private final Host host;
  private final List<AttemptHistory.Turn> pastTurns = new ArrayList<>();
  private Assignment assignment;
  private Phase phase = Phase.WAITING;
  private List<Integer> slots = List.of();
  private long forecastMicros;
  private long expectedMicros;
  private long ranMicros;
  private long runningSince;
  private int preemptions;
  private @Nullable Instant startedAt;
  private Driver.@Nullable Task task;
  private Loop.@Nullable Alarm deadline;
  private @Nullable AttemptOutcome verdict;
  private @Nullable ResourceUsage usage;

  Attempt(PeerMessage.Offer offer, long arrival, JobShapes shapes, Loop loop, Host host) {
    this.run = offer.run();
    this.assignment = offer.assignment();
    this.spec = assignment.spec();
    JobShapes.Shape shape = shapes.of(assignment);
    this.kind = shape.kind();
    this.basis = shape.basis();
    this.request = shape.request();
    this.needs = request.needs();
    this.since = loop.nowMicros();
    this.arrival = arrival;

    this.loop = loop;
    this.host = host;
    forecast(offer.expectedMicros());
  }

  Assignment assignment() {
    return assignment;
  }

  /** Takes the assignment that says where its gang meets, and so lets it start. */
  void renew(Assignment latest) {
    assignment = latest;
  }

  boolean isCall() {
    return spec.function() != null;
  }

  boolean hasTimedOut() {
    return verdict != null && verdict.state() == JobState.TIMED_OUT;
  }

  /** Takes back the slots that it was given, before it has been launched. */
  void waitAgain() {
    phase = Phase.WAITING;
  }

  Phase phase() {
    return phase;
  }

  /** Returns the first of the slots that it has, or had last. */
  int slot() {
    return slots.isEmpty() ? 0 : slots.get(0);
  }

  List<Integer> slots() {
    return slots;
  }

  /** Returns whether it is a job that is running or paused, and may be paused. */
  boolean canPause() {
    return !run.ofGangWorker() && spec.mayBePaused() && (usesProcessor() || phase == Phase.PAUSED);
  }

  void assign(List<Integer> given) {
    if (usesProcessor() && !given.equals(slots)) {
      endTurn();
    }
    slots = given;
  }

  boolean isLaunched() {
    return task != null;
  }

  /** Replaces the forecast of an attempt that has not started. */
  void forecast(long micros) {
    forecastMicros = micros;
    expectedMicros = micros;
  }

  long forecastMicros() {
    return forecastMicros;
  }

  long ranMicros() {
    return ranMicros + (usesProcessor() ? loop.nowMicros() - runningSince : 0);
  }

  int preemptions() {
    return preemptions;
  }

  /** Returns the stretches for which it ran, the present one included. The oldest may be merged. */
  List<AttemptHistory.Turn> turns() {
    List<AttemptHistory.Turn> turns = new ArrayList<>(pastTurns);
    if (usesProcessor()) {
      turns.add(new AttemptHistory.Turn(slots, runningSince, loop.nowMicros()));
    }
    return turns;
  }

  List<Integer> slotsInUse() {
    return usesProcessor() ? slots : List.of();
  }

  boolean hasOverrun() {
    return ranMicros() > forecastMicros;
  }

  /** Returns the expected work left, which is raised whenever it runs out. */
  long remainingMicros() {
    long ran = ranMicros();
    if (ran >= expectedMicros) {
      expectedMicros = ran + Overruns.workLeft(forecastMicros, ran, LEAST_RAISE_MICROS);
    }
    return expectedMicros - ran;
  }

  /** Uses the slot that it has been given. */
  void proceed() {
    if (phase == Phase.WAITING) {
      phase = Phase.STARTING;
      host.start(this);
    } else if (phase == Phase.PAUSING) {
      phase = Phase.RUNNING;
      requireNonNull(task).resume();
    } else if (phase == Phase.PAUSED) {
      requireNonNull(task).resume();
      startClock();
    }
  }

  void launch(Driver.Task started) {
    task = started;
    startedAt = loop.wallTime();
    startClock();
  }

  void pause() {
    phase = Phase.PAUSING;
    requireNonNull(task).pause();
  }

  /** Returns false if the pause was withdrawn meanwhile. */
  boolean pauseTookEffect() {
    if (phase != Phase.PAUSING) {
      return false;
    }
    stopClock(Phase.PAUSED);
    preemptions++;
    host.changed(this);
    return true;
  }

  /** Stops its clock, and with that its timeout. Returns false if it is being stopped already. */
  boolean exited() {
    if (phase == Phase.STOPPING) {
      return false;
    }
    if (phase == Phase.PAUSING || phase == Phase.PAUSED) {
      // It leaves its slot, so nothing else would let it go on storing its outputs.
      requireNonNull(task).resume();
    }
    stopClock(Phase.FINISHING);
    return true;
  }

  /** Ends it early. The first verdict stands, whatever the process then exits with. */
  void stop(JobState state, String reason) {
    if (phase != Phase.STOPPING) {
      stopClock(Phase.STOPPING);
      verdict = outcome(state, null, null, reason);
      if (task != null) {
        task.stop();
      }
    }
  }

  void used(ResourceUsage inAll) {
    usage = inAll.equals(ResourceUsage.UNKNOWN) ? null : inAll;
  }

  /** Closes the account. */
  AttemptOutcome ended(Driver.Ending ending) {
    stopClock(Phase.STOPPING);
    return (verdict == null ? outcomeOf(ending) : verdict).withUsage(usage);
  }

  private AttemptOutcome outcomeOf(Driver.Ending ending) {
    if (ending instanceof Driver.Produced produced) {
      return outcomeOf(produced.ending()).withOutputs(produced.outputs());
    }
    if (ending instanceof Driver.Answered answered) {
      return outcome(JobState.SUCCEEDED, 0, null, null).withAnswer(answered.answer());
    }
    if (ending instanceof Driver.Undelivered undelivered) {
      return outcomeOf(new Driver.Failed(undelivered.reason()));
    }
    if (ending instanceof Driver.Reported reported) {
      return outcome(reported.state(), reported.exitCode(), null, reported.reason());
    }
    if (ending instanceof Driver.Exited exited) {
      return exited.code() == 0
          ? outcome(JobState.SUCCEEDED, 0, null, null)
          : outcome(JobState.FAILED, exited.code(), null, "exit code " + exited.code());
    }
    return ending instanceof Driver.Returned returned
        ? outcome(JobState.SUCCEEDED, 0, returned.result(), null)
        : outcome(JobState.FAILED, null, null, ((Driver.Failed) ending).reason());
  }

  JobState state() {
    return switch (phase) {
      case WAITING, STARTING -> JobState.QUEUED;
      case RUNNING, PAUSING, FINISHING, STOPPING -> JobState.RUNNING;
      case PAUSED -> JobState.PAUSED;
    };
  }

  PeerMessage.Progress progress() {
    return new PeerMessage.Progress(
        run, state(), slots.isEmpty() ? null : slot(), startedAt, preemptions);
  }

  private AttemptOutcome outcome(
      JobState state,
      @Nullable Integer exitCode,
      @Nullable JsonNode result,
      @Nullable String reason) {
    return new AttemptOutcome(
        state,
        exitCode,
        result,
        reason,
        slot(),
        startedAt,
        Durations.ofMicros(ranMicros),
        preemptions,
        List.of(),
        null);
  }

  private boolean usesProcessor() {
    return phase == Phase.RUNNING || phase == Phase.PAUSING;
  }

  private void startClock() {
    phase = Phase.RUNNING;
    runningSince = loop.nowMicros();
    if (spec.timeout() != null) {
      deadline =
          loop.after(
              Math.max(0, Durations.toMicros(spec.timeout()) - ranMicros),
              () -> host.timedOut(this));
    }
    host.changed(this);
  }

  private void stopClock(Phase next) {
    if (usesProcessor()) {
      endTurn();
    }
    phase = next;
    if (deadline != null) {
      deadline.cancel();
      deadline = null;
    }
  }

  private void endTurn() {
    long now = loop.nowMicros();
    ranMicros += now - runningSince;
    pastTurns.add(new AttemptHistory.Turn(slots, runningSince, now));
    if (pastTurns.size() > TURNS_KEPT) {
      AttemptHistory.Turn oldest = pastTurns.remove(0);
      pastTurns.set(0, oldest.through(pastTurns.get(0)));
    }
    runningSince = now;
  }
}
