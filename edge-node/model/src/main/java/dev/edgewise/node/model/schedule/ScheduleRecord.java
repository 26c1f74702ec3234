package dev.edgewise.node.model.schedule;

import dev.edgewise.api.ScheduleSpec;
import dev.edgewise.api.internal.AuditEntry;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that a home keeps of a schedule.
 *
 * @param spec null once it is removed or handed on. The rest stays, in case the name comes back.
 * @param heir the node that it is promised to; it no longer fires here
 * @param seen how far it has followed the clock
 * @param last the latest time for which a job was accepted
 * @param jobs the latest one, or the latest for each node
 * @param note what went wrong with its latest time
 */
public record ScheduleRecord(
    String tenant,
    String name,
    @Nullable ScheduleSpec spec,
    Origin origin,
    @Nullable String heir,
    Instant seen,
    UsedTimes used,
    @Nullable Owed owed,
    @Nullable Instant last,
    List<Started> jobs,
    @Nullable String note) {
  /** Stands for the node of a job that may run anywhere. */
  public static final String ANY_NODE = "";

  /**
   * How it came here.
   *
   * @param id tells it from another schedule of the same name
   * @param moves how often it has been handed on
   */
  public record Origin(String id, Instant addedAt, AuditEntry.Actor addedBy, int moves) {
    public Origin moved() {
      return new Origin(id, addedAt, addedBy, moves + 1);
    }
  }

  /** A time that has come, and the nodes whose jobs have yet to be accepted. */
  public record Owed(Instant time, List<String> nodes) {}

  /** A job that it has submitted. The ending is the label of its final state, once it has one. */
  public record Started(String node, String id, String home, @Nullable String ending) {}

  /** Returns it as its heir takes it. */
  public ScheduleRecord arriving() {
    return new ScheduleRecord(
        tenant, name, spec, origin.moved(), null, seen, used, owed, last, jobs, note);
  }

  public ScheduleRecord alsoUsed(UsedTimes more) {
    return new ScheduleRecord(
        tenant, name, spec, origin, heir, seen, used.and(more), owed, last, jobs, note);
  }
}
