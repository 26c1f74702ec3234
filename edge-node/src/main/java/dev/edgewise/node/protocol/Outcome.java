package dev.edgewise.node.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.JobState;
import java.time.Duration;
import java.time.Instant;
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
    int preemptions) {

  /** An ending that no run reported: a cancellation or a loss. */
  public static Outcome unreported(JobState state, String reason) {
    return new Outcome(state, null, null, reason, null, null, null, 0);
  }
}
