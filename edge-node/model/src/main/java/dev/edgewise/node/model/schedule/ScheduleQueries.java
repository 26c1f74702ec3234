package dev.edgewise.node.model.schedule;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.api.Schedule;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.peer.Query;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The questions about schedules. */
public interface ScheduleQueries {
  /** The first protocol that has them. */
  int PROTOCOL = 4;

  /** To any home, which need not have it. */
  @JsonTypeName("FindSchedule")
  record Find(String tenant, String name) implements Query<Found> {}

  /** A home's schedule of a name, and the times that it or earlier ones of that name have used. */
  record Found(@Nullable Schedule schedule, UsedTimes used) {}

  /** To a home. A null tenant means all, and {@code after} is the {@code next} of a listing. */
  @JsonTypeName("ListSchedules")
  record ListAll(@Nullable String tenant, String after) implements Query<Listing> {}

  /** Some of a home's schedules, and where the others begin if it has more. */
  record Listing(List<Schedule> items, @Nullable String next) {}

  /** To its home, which answers once that is durable. */
  @JsonTypeName("RemoveSchedule")
  record Remove(String tenant, String name) implements Query<Schedule> {}

  /** From a draining home to its heir, which answers once it has the schedule and its uploads. */
  @JsonTypeName("InheritSchedule")
  record Inherit(String from, ScheduleRecord schedule) implements Query<Boolean> {
    @Override
    public Duration hold() {
      return Duration.ofSeconds(30);
    }
  }

  /** To a member that the sender is not in touch with, to learn which jobs it could run. */
  @JsonTypeName("GetProfile")
  record GetProfile() implements Query<NodeProfile> {}
}
