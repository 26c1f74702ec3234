package dev.edgewise.node.server.service;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.node.core.learning.LearningCurve;
import dev.edgewise.node.core.worker.AttemptTimeline;
import dev.edgewise.node.model.peer.Query;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one node has been doing, and how it sees the others. Counts start with the node.
 *
 * @param cutShort whether the window had more tracks than these
 * @param unfinishedJobs those whose home it is, of all tenants
 * @param curves by what is learned: {@code run-times}, or a model's name
 * @param busySlots null from an older node
 * @param tasksToCome those of its running arrays, which are not yet among the unfinished jobs
 */
public record Activity(
    String node,
    List<AttemptTimeline> tracks,
    boolean cutShort,
    long attemptsEnded,
    int unfinishedJobs,
    List<SiteLink> links,
    Cache cache,
    Map<String, List<LearningCurve.Point>> curves,
    List<Tenant> tenants,
    @Nullable Integer busySlots,
    long tasksToCome) {

  public Activity {
    tenants = requireNonNullElse(tenants, List.of()); // An older node does not say.
  }

  /**
   * A tenant that has jobs in the queue of {@code ondisc-plus}, and the slots that they ask for.
   */
  public record Tenant(String name, double share, long slotsWanted) {}

  /** To any node. A null tenant means all. */
  @JsonTypeName("GetActivity")
  public record Get(@Nullable String tenant, Duration window, int maxTracks)
      implements Query<Activity> {}

  /** The least round trip to a site's nodes that are up, and the age of the freshest news. */
  public record SiteLink(String site, boolean up, @Nullable Duration roundTrip, Duration age) {}

  /** The bytes that readers got, by how they were served, and those now in the cache. */
  public record Cache(Map<String, Long> servedBytes, long storedBytes) {}
}
