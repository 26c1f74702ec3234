package dev.edgewise.node.core.worker;

import dev.edgewise.api.JobState;
import java.util.List;

/**
 * When one attempt held its slot. Times count back from now, so that nodes' clocks need not agree.
 *
 * @param turns the latest ones, oldest first; it was paused between them
 */
public record AttemptTimeline(
    String id,
    String tenant,
    String home,
    int attempt,
    int slot,
    int weight,
    JobState state,
    List<Turn> turns) {
  /** A stretch without a pause. */
  public record Turn(long fromMsAgo, long toMsAgo) {}
}
