package dev.edgewise.node.calls;

import dev.edgewise.node.protocol.LearningCurve;
import dev.edgewise.node.protocol.Track;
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
 */
public record Activity(
    String node,
    List<Track> tracks,
    boolean cutShort,
    long attemptsEnded,
    int unfinishedJobs,
    List<SiteLink> links,
    Cache cache,
    Map<String, List<LearningCurve.Point>> curves) {
  /** The least round trip to a site's nodes that are up, and the age of the freshest news. */
  public record SiteLink(String site, boolean up, @Nullable Duration roundTrip, Duration age) {}

  /** The bytes that readers got, by how they were served, and those now in the cache. */
  public record Cache(Map<String, Long> servedBytes, long storedBytes) {}
}
