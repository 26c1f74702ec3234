package dev.edgewise.node.core.worker;

import dev.edgewise.api.JobState;
import java.util.List;

/**
 * When one attempt held its slot. Times count back from now, so that nodes' clocks need not agree.
 *
 * @param turns those in this slot, oldest first; it was paused or in another slot between them
 * @param ranMs in all slots
 */
public record AttemptTimeline(
    String id,
    String tenant,
    String home,
    int attempt,
    int slot,
    int weight,
    JobState state,
    List<Turn> turns,
    long ranMs,
    int pauses) {
  /** A stretch without a pause, unless it is merged from more turns than are kept. */
  public record Turn(long fromMsAgo, long toMsAgo, boolean merged) {}
}
