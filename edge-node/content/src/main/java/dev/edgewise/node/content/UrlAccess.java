package dev.edgewise.node.content;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.WebAddress;
import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.model.node.AllowList;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks at submission that some node could read all of a job's URLs. On the node's loop. */
final class UrlAccess {
  private final Peers peers;

  UrlAccess(Peers peers) {
    this.peers = peers;
  }

  /** Says why no node could, if so. A node that is down counts too. */
  Optional<String> objection(String tenant, JobSpec job) {
    List<NodeProfile> nodes =
        Stream.concat(Stream.of(peers.self()), peers.all().stream().map(Peer::profile)).toList();
    List<AllowList> allowing =
        nodes.stream()
            .map(NodeProfile::origins)
            .filter(origins -> origins.firstRefused(job).isEmpty())
            .toList();
    if (allowing.isEmpty()) {
      return peers
          .self()
          .origins()
          .firstRefused(job)
          .map(url -> url + " is not under any node's cache.origins");
    }
    List<WebAddress> guarded = AllowList.guardedUrls(job, nodes.stream());
    if (allowing.stream()
        .anyMatch(origins -> origins.firstWithoutCredentials(tenant, guarded).isEmpty())) {
      return Optional.empty();
    }
    return allowing
        .get(0)
        .firstWithoutCredentials(tenant, guarded)
        .map(
            url ->
                "no node has cache.credentials of the tenant %s for %s%s"
                    .formatted(
                        tenant,
                        url,
                        job.inputs().size() > 1 ? " and can read the job's other inputs" : ""));
  }
}
