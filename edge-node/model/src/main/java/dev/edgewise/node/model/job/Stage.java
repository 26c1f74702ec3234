package dev.edgewise.node.model.job;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.RunId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Where a job is, as far as its home has decided. {@link JobHistory} lists the moves. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "is")
public sealed interface Stage {
  /** With no worker: none can take it, or its next attempt is not due. */
  @JsonTypeName("Waiting")
  record Waiting(String reason, @Nullable Instant notBefore) implements Stage {}

  /** Offered to a worker, which may have started it; or to the coordinator, under a cloud offer. */
  @JsonTypeName("Dispatched")
  record Dispatched(
      RunId run, String node, String store, @JsonProperty("tender") @Nullable String cloudOffer)
      implements Stage {}

  /** Being handed to another home, which may have it already, so it can only be let go. */
  @JsonTypeName("Leaving")
  record Leaving(String heir) implements Stage {}

  /** Another home has it. This one keeps its id taken, so that sending it again adds no job. */
  @JsonTypeName("Moved")
  record Moved(String heir) implements Stage {}

  @JsonTypeName("Ended")
  record Ended(AttemptOutcome outcome, Instant at) implements Stage {}
}
