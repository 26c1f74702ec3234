package dev.edgewise.node.core.gang;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.edgewise.algorithms.spin.Span;
import dev.edgewise.api.JobSpec;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.node.Rental;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.GangPosition;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.model.run.RunLocation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The workers of one reservation. Each has a run of its own, numbered by its rank.
 *
 * @param key unique at the gang controller, and what {@link RunId#ofGangWorker} tells apart from a
 *     job's
 * @param stores each node's journal when it was chosen
 * @param master null until every worker is ready
 */
record GangAllocation(
    @JsonProperty("marshal") String controller,
    long key,
    GangPlacer.Grant grant,
    Map<String, String> stores,
    Span span,
    long estimateMs,
    GangPosition.@Nullable Rendezvous master,
    Instant since) {
  /** Numbers the workers node by node, as torchrun does. */
  static GangAllocation of(
      String controller,
      long key,
      GangPlacer.Grant grant,
      Map<String, NodeProfile> nodes,
      GangPlacer.Request gang,
      Instant now) {
    List<GangPlacer.Place> places =
        grant.places().stream().sorted(Comparator.comparing(GangPlacer.Place::node)).toList();
    List<NodeProfile> used =
        places.stream()
            .map(GangPlacer.Place::node)
            .distinct()
            .map(name -> requireNonNull(nodes.get(name)))
            .toList();
    Span span =
        used.size() == 1
            ? Span.ONE_NODE
            : used.stream().map(NodeProfile::site).distinct().count() == 1
                ? Span.SEVERAL_NODES
                : Span.SEVERAL_SITES;
    return new GangAllocation(
        controller,
        key,
        new GangPlacer.Grant(places, grant.cells()),
        used.stream().collect(Collectors.toUnmodifiableMap(NodeProfile::name, NodeProfile::store)),
        span,
        gang.estimate(span),
        null,
        now);
  }

  GangAllocation meetingAt(GangPosition.Rendezvous rendezvous, Instant now) {
    return new GangAllocation(controller, key, grant, stores, span, estimateMs, rendezvous, now);
  }

  RunLocation run(int rank) {
    return new RunLocation(grant.places().get(rank).node(), new RunId(controller, key, rank));
  }

  List<RunLocation> runs() {
    return IntStream.range(0, grant.places().size()).mapToObj(this::run).toList();
  }

  /**
   * Returns an offer for each rank. It reserves its devices, or starts the worker once there is a
   * master.
   */
  List<PeerMessage.Offer> offers(Assignment gang) {
    Map<String, List<GangPlacer.Place>> byNode =
        grant.places().stream()
            .collect(
                Collectors.groupingBy(
                    GangPlacer.Place::node, LinkedHashMap::new, Collectors.toList()));
    // The placer has met the labels, and those of cells match no node.
    // Only a cloud machine needs to see that it was asked for.
    Map<String, String> labels = new HashMap<>(gang.spec().requires());
    labels.keySet().retainAll(Set.of(Rental.TIER_LABEL, Rental.TYPE_LABEL));
    JobSpec leader = gang.spec().toBuilder().requires(labels).build();
    JobSpec follower = leader.toBuilder().outputs(List.of()).build();
    List<PeerMessage.Offer> offers = new ArrayList<>();
    int nodeRank = 0;
    for (List<GangPlacer.Place> together : byNode.values()) {
      List<Integer> devices = together.stream().flatMap(place -> place.devices().stream()).toList();
      for (int localRank = 0; localRank < together.size(); localRank++) {
        int rank = offers.size();
        GangPosition position =
            new GangPosition(gang.run(), rank, nodeRank, localRank, devices, run(0), master);
        offers.add(
            new PeerMessage.Offer(
                new Assignment(
                    run(rank).id(),
                    gang.tenant(),
                    rank == 0 ? leader : follower,
                    gang.attempt(),
                    position),
                0,
                estimateMs * 1_000,
                null,
                null));
      }
      nodeRank++;
    }
    return offers;
  }
}
