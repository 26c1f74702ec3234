package dev.edgewise.node.model.run;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How an attempt ended; {@link Job} describes the fields. A call has an answer in place of a
 * result.
 */
public record AttemptOutcome(
    JobState state,
    @Nullable Integer exitCode,
    @Nullable JsonNode result,
    @Nullable String reason,
    @Nullable Integer slot,
    @Nullable Instant startedAt,
    @Nullable Duration runTime,
    int preemptions,
    List<JobOutput> outputs,
    @Nullable ResourceUsage usage,
    @Nullable Answer answer) {

  public AttemptOutcome {
    outputs = List.copyOf(requireNonNullElse(outputs, List.of()));
  }

  /** The outcome of anything but a call. */
  public AttemptOutcome(
      JobState state,
      @Nullable Integer exitCode,
      @Nullable JsonNode result,
      @Nullable String reason,
      @Nullable Integer slot,
      @Nullable Instant startedAt,
      @Nullable Duration runTime,
      int preemptions,
      List<JobOutput> outputs,
      @Nullable ResourceUsage usage) {
    this(
        state,
        exitCode,
        result,
        reason,
        slot,
        startedAt,
        runTime,
        preemptions,
        outputs,
        usage,
        null);
  }

  /** An ending that no run reported: a cancellation or a loss. */
  public static AttemptOutcome unreported(JobState state, @Nullable String reason) {
    return new AttemptOutcome(state, null, null, reason, null, null, null, 0, List.of(), null);
  }

  public AttemptOutcome withOutputs(List<JobOutput> made) {
    return new AttemptOutcome(
        state,
        exitCode,
        result,
        reason,
        slot,
        startedAt,
        runTime,
        preemptions,
        made,
        usage,
        answer);
  }

  public AttemptOutcome withUsage(@Nullable ResourceUsage used) {
    return new AttemptOutcome(
        state,
        exitCode,
        result,
        reason,
        slot,
        startedAt,
        runTime,
        preemptions,
        outputs,
        used,
        answer);
  }

  public AttemptOutcome withAnswer(Answer given) {
    return new AttemptOutcome(
        state,
        exitCode,
        result,
        reason,
        slot,
        startedAt,
        runTime,
        preemptions,
        outputs,
        usage,
        given);
  }

  public AttemptOutcome withStart(@Nullable Instant at) {
    return new AttemptOutcome(
        state, exitCode, result, reason, slot, at, runTime, preemptions, outputs, usage, answer);
  }

  /** A run whose outputs cannot reach its home has failed, however it ended. */
  public AttemptOutcome withOutputsLost(String why) {
    return new AttemptOutcome(
        JobState.FAILED,
        exitCode,
        null,
        "its outputs could not be brought home: " + why,
        slot,
        startedAt,
        runTime,
        preemptions,
        List.of(),
        usage);
  }
}
