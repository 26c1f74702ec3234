package dev.edgewise.api.internal.client;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Names a job to get or cancel.
 *
 * @param home saves asking every node, and tells apart jobs of one id
 * @param tenant for an admin token, a tenant other than its own
 * @param hold for a get, how long to hold the answer while the job is not final
 */
public record JobQuery(
    String id,
    @Nullable String home,
    @Nullable String tenant,
    @JsonProperty("wait") @Nullable Duration hold) {
  /** The longest that a node holds an answer; a longer wait is cut to this. */
  public static final Duration MAX_WAIT = Duration.ofMinutes(5);

  public JobQuery {
    if (id == null || id.isEmpty()) {
      throw new IllegalArgumentException("the job's id is missing");
    }
  }

  /** Returns how long the node will hold the answer at most. */
  public Duration boundedWait() {
    return hold == null ? Duration.ZERO : Collections.min(List.of(hold, MAX_WAIT));
  }
}
