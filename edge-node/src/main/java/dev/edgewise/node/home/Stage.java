package dev.edgewise.node.home;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.edgewise.node.protocol.Outcome;
import dev.edgewise.node.protocol.RunId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Where a job is, as far as its home has decided. {@link History} lists the moves. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "is")
@JsonSubTypes({
  @JsonSubTypes.Type(Stage.Waiting.class),
  @JsonSubTypes.Type(Stage.Dispatched.class),
  @JsonSubTypes.Type(Stage.Leaving.class),
  @JsonSubTypes.Type(Stage.Moved.class),
  @JsonSubTypes.Type(Stage.Ended.class)
})
public sealed interface Stage {
  /** With no worker: none can take it, or its next attempt is not due. */
  record Waiting(String reason, @Nullable Instant notBefore) implements Stage {}

  /** Offered to a worker, which may have started it; or to the coordinator, under a tender. */
  record Dispatched(RunId run, String node, String store, @Nullable String tender)
      implements Stage {}

  /** Being handed to another home, which may have it already, so it can only be let go. */
  record Leaving(String heir) implements Stage {}

  /** Another home has it. This one keeps its id taken, so that sending it again adds no job. */
  record Moved(String heir) implements Stage {}

  record Ended(Outcome outcome, Instant at) implements Stage {}
}
