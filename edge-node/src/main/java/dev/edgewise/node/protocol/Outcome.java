package dev.edgewise.node.protocol;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How an attempt ended; {@link Job} describes the fields. */
public record Outcome(
    JobState state,
    @Nullable Integer exitCode,
    @Nullable JsonNode result,
    @Nullable String reason,
    @Nullable Integer slot,
    @Nullable Instant startedAt,
    @Nullable Duration runTime,
    int preemptions,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<JobOutput> outputs) {

  public Outcome {
    outputs = List.copyOf(requireNonNullElse(outputs, List.of()));
  }

  /** An ending that no run reported: a cancellation or a loss. */
  public static Outcome unreported(JobState state, String reason) {
    return new Outcome(state, null, null, reason, null, null, null, 0, List.of());
  }

  public Outcome withOutputs(List<JobOutput> made) {
    return new Outcome(
        state, exitCode, result, reason, slot, startedAt, runTime, preemptions, made);
  }

  public Outcome withStart(@Nullable Instant at) {
    return new Outcome(state, exitCode, result, reason, slot, at, runTime, preemptions, outputs);
  }

  /** A run whose outputs cannot reach its home has failed, however it ended. */
  public Outcome withOutputsLost(String why) {
    return new Outcome(
        JobState.FAILED,
        exitCode,
        null,
        "its outputs could not be brought home: " + why,
        slot,
        startedAt,
        runTime,
        preemptions,
        List.of());
  }
}
