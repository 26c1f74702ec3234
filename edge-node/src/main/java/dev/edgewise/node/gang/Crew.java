package dev.edgewise.node.gang;

import static java.util.Objects.requireNonNull;

import dev.edgewise.algorithms.spin.Span;
import dev.edgewise.api.JobSpec;
import dev.edgewise.node.protocol.NodeProfile;
import dev.edgewise.node.protocol.Order;
import dev.edgewise.node.protocol.PeerMessage;
import dev.edgewise.node.protocol.RunAt;
import dev.edgewise.node.protocol.RunId;
import dev.edgewise.node.protocol.Seat;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The workers of one reservation. Each has a run of its own, numbered by its rank.
 *
 * @param key unique at the marshal, and what {@link RunId#ofGangWorker} tells apart from a job's
 * @param stores each node's journal when it was chosen
 * @param master null until every worker is ready
 */
record Crew(
    String marshal,
    long key,
    Seating.Grant grant,
    Map<String, String> stores,
    Span span,
    long estimateMs,
    Seat.@Nullable Rendezvous master,
    Instant since) {
  /** Numbers the workers node by node, as torchrun does. */
  static Crew of(
      String marshal,
      long key,
      Seating.Grant grant,
      Map<String, NodeProfile> nodes,
      Seating.Applicant gang,
      Instant now) {
    List<Seating.Place> places =
        grant.places().stream().sorted(Comparator.comparing(Seating.Place::node)).toList();
    List<NodeProfile> used =
        places.stream()
            .map(Seating.Place::node)
            .distinct()
            .map(name -> requireNonNull(nodes.get(name)))
            .toList();
    Span span =
        used.size() == 1
            ? Span.ONE_NODE
            : used.stream().map(NodeProfile::site).distinct().count() == 1
                ? Span.SEVERAL_NODES
                : Span.SEVERAL_SITES;
    return new Crew(
        marshal,
        key,
        new Seating.Grant(places, grant.cells()),
        used.stream().collect(Collectors.toUnmodifiableMap(NodeProfile::name, NodeProfile::store)),
        span,
        gang.estimate(span),
        null,
        now);
  }

  Crew meetingAt(Seat.Rendezvous rendezvous, Instant now) {
    return new Crew(marshal, key, grant, stores, span, estimateMs, rendezvous, now);
  }

  RunAt run(int rank) {
    return new RunAt(grant.places().get(rank).node(), new RunId(marshal, key, rank));
  }

  List<RunAt> runs() {
    return IntStream.range(0, grant.places().size()).mapToObj(this::run).toList();
  }

  /**
   * Returns an offer for each rank. It reserves a seat, or starts the worker once there is a
   * master.
   */
  List<PeerMessage.Offer> offers(Order gang) {
    Map<String, List<Seating.Place>> byNode =
        grant.places().stream()
            .collect(
                Collectors.groupingBy(
                    Seating.Place::node, LinkedHashMap::new, Collectors.toList()));
    // The seating has dealt with the labels, and within cells they name no node's.
    JobSpec leader = gang.spec().toBuilder().requires(Map.of()).build();
    JobSpec follower = leader.toBuilder().outputs(List.of()).build();
    List<PeerMessage.Offer> offers = new ArrayList<>();
    int nodeRank = 0;
    for (List<Seating.Place> together : byNode.values()) {
      List<Integer> devices = together.stream().flatMap(place -> place.devices().stream()).toList();
      for (int localRank = 0; localRank < together.size(); localRank++) {
        int rank = offers.size();
        Seat seat = new Seat(gang.run(), rank, nodeRank, localRank, devices, run(0), master);
        offers.add(
            new PeerMessage.Offer(
                new Order(
                    run(rank).id(),
                    gang.tenant(),
                    rank == 0 ? leader : follower,
                    gang.attempt(),
                    seat),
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
