package dev.edgewise.node.model.event;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.api.JobEvent;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Tags;
import dev.edgewise.node.model.peer.Query;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The question for a home's events, and its parts. */
public interface EventQueries {
  /** The first protocol that has it. */
  int PROTOCOL = 4;

  /**
   * Which changes a reader wants. A null tenant and an empty list match any. As in a list of jobs,
   * an array's tasks match only if they are asked for, by id or by their array's tag.
   */
  record Filter(
      @Nullable String tenant, List<String> ids, List<JobState> states, Map<String, String> tags) {
    public boolean matches(JobEvent.Change job) {
      return (tenant == null || tenant.equals(job.tenant()))
          && (ids.isEmpty()
              ? tags.containsKey(Tags.ARRAY) || !job.tags().containsKey(Tags.ARRAY)
              : ids.contains(job.id()))
          && (states.isEmpty() || states.contains(job.state()))
          && (tags.isEmpty() || job.tags().entrySet().containsAll(tags.entrySet()));
    }
  }

  /**
   * A place among a home's events.
   *
   * @param incarnation of the process that gave it, or {@link #BY_TIME}
   * @param stamp rises with each event, and is about the microsecond since 1970
   */
  record Position(long incarnation, long stamp) {
    /** Makes the stamp a time of day, for a reader that has had no answer from the home. */
    public static final long BY_TIME = 0;

    public static Position at(Instant time) {
      return new Position(BY_TIME, time.getEpochSecond() * 1_000_000 + time.getNano() / 1_000);
    }

    public Instant time() {
      return Instant.EPOCH.plus(stamp, ChronoUnit.MICROS);
    }
  }

  /** One change at a home. */
  record Entry(long stamp, Instant at, JobEvent.Change job) {}

  /** Changes that the home no longer has. The stamp is that of its end. */
  record Gap(long stamp, Instant since, Instant until, String cause) {}

  /**
   * What followed a position: any gap, and then the entries that match.
   *
   * @param end how far the home has looked
   * @param more whether it stopped short of its latest event
   */
  record Batch(@Nullable Gap gap, List<Entry> entries, Position end, boolean more) {}

  /** To a home, which holds the answer while nothing matches. A null position means now. */
  @JsonTypeName("ReadEvents")
  record Read(Filter filter, @Nullable Position after, Duration hold) implements Query<Batch> {}
}
