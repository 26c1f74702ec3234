package dev.edgewise.api;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A schedule as its home reports it.
 *
 * @param home the node that keeps it, by whose clock it fires
 * @param next null while it cannot fire, and the note then says why
 * @param last the latest time for which it has submitted a job
 * @param outcome its latest job, or that of each node, counted by the label of its state; {@code
 *     unknown} for one that it has lost sight of
 * @param note what went wrong with its latest time, if anything did
 */
public record Schedule(
    String name,
    String tenant,
    String home,
    ScheduleSpec spec,
    Instant addedAt,
    @Nullable Instant next,
    @Nullable Instant last,
    Map<String, Long> outcome,
    @Nullable String note) {}
