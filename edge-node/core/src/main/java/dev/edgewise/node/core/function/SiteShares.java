package dev.edgewise.node.core.function;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.ImageName;
import dev.edgewise.node.core.peers.NodeView;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.model.function.Definition;
import dev.edgewise.node.model.function.FunctionQueries;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Says which nodes of a site start a function's instances ahead of calls. Each works it out alike.
 */
final class SiteShares {
  private final Peers peers;
  private final Supplier<NodeView> self;

  SiteShares(Peers peers, Supplier<NodeView> self) {
    this.peers = peers;
    this.self = self;
  }

  /** Returns this node's part of so many instances. They are dealt out by rendezvous hashing. */
  int shareOf(int instances, Definition version) {
    if (instances == 0) {
      return 0;
    }
    JobSpec job = version.spec().asJob();
    long key = Definition.keyOf(version.tenant(), version.name());
    List<String> ranked =
        Stream.concat(Stream.of(self.get()), peers.all().stream())
            .filter(
                node ->
                    !peers.isInOtherSite(node.profile())
                        && suits(node, job)
                        && (job.image() == null || node.canGet(ImageName.parse(job.image()))))
            .map(node -> node.profile().name())
            .sorted(
                Comparator.comparingLong(
                        (String node) -> new SplittableRandom(key + node.hashCode()).nextLong())
                    .thenComparing(node -> node))
            .toList();
    int rank = ranked.indexOf(peers.self().name());
    return rank < 0 ? 0 : (instances + ranked.size() - 1 - rank) / ranked.size();
  }

  /** Returns whether this node could run an instance, if it has the image. */
  boolean suitsSelf(Definition version) {
    return suits(self.get(), version.spec().asJob());
  }

  /**
   * Says why neither this node nor a machine that it could rent would ever run an instance, if so.
   */
  Optional<String> objection(Definition version) {
    JobSpec job = version.spec().asJob();
    NodeView node = self.get();
    return node.profile()
        .objection(job)
        .filter(
            why ->
                node.cloudOffers().stream()
                    .allMatch(offer -> offer.machine().objection(job).isPresent()));
  }

  /** Returns whether this node is draining or stopping. */
  boolean isGoing() {
    return self.get().unavailable().equals(NodeLoad.Intake.DRAINING.objection());
  }

  private static boolean suits(NodeView node, JobSpec instance) {
    NodeProfile profile = node.profile();
    return profile.protocol().version() >= FunctionQueries.PROTOCOL
        && profile.rental() == null
        && node.unavailable().isEmpty()
        && profile.objection(instance).isEmpty();
  }
}
