package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNull;

import dev.edgewise.algorithms.ondisc.Bid;
import dev.edgewise.algorithms.ondisc.Dispatcher;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.Scatter;
import dev.edgewise.api.Explanation;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.core.peers.NodeView;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.peer.PeerMessage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The quotes gathered for one job, and the nodes that gave none. */
final class QuoteCollector {
  /** With more slots than this, a node is quoted and recorded by its best one. */
  static final int LINES_PER_NODE = 4;

  private static final int NODES_NAMED_IN_REASON = 3;
  private static final Comparator<Bid> BY_SLOT = Comparator.comparingInt(Bid::server);

  record Candidate(
      NodeView server,
      @Nullable CloudOffer cloudOffer,
      JobQuotes.NodeBid offer,
      Bid bid,
      long cost) {

    String name() {
      return (cloudOffer == null ? server.profile() : cloudOffer.machine()).name();
    }
  }

  private final Policy policy;
  private final List<Candidate> candidates = new ArrayList<>();
  private final List<Bid> bids = new ArrayList<>();
  private final List<Explanation.Excluded> excluded = new ArrayList<>();
  private final Map<String, PlacementDecision.Basis> bases = new HashMap<>();

  QuoteCollector(Policy policy) {
    this.policy = policy;
  }

  void addForecasts(PlacementDecision.Basis basis) {
    bases.put(basis.node(), basis);
  }

  /** Candidates come in the order of their numbers. */
  void add(NodeView server, @Nullable CloudOffer cloudOffer, int number, JobQuotes.NodeBid offer) {
    Bid bid = new Bid(number, offer.quote());
    candidates.add(new Candidate(server, cloudOffer, offer, bid, offer.quote().cost()));
    bids.add(bid);
  }

  /** Returns whether the policy goes by the whole cost of a quote, as the baselines do not. */
  boolean weighsCosts() {
    return policy == Policy.ONDISC || policy == Policy.ONDISC_PLUS;
  }

  void exclude(String node, String objection) {
    if (excluded.size() < PlacementDecision.MAX_LINES) {
      excluded.add(new Explanation.Excluded(node, objection));
    }
  }

  boolean isEmpty() {
    return candidates.isEmpty();
  }

  Placer.Placement choosePlacement(
      Dispatcher dispatcher, SplittableRandom random, boolean mayDecline) {
    if (isEmpty()) {
      return new Placer.Unplaced(
          whyNowhere(), new PlacementDecision(policy.label(), List.of(), 0, excluded));
    }
    Candidate chosen = bidder(choose(dispatcher, random));
    List<Candidate> cheapestFirst = new ArrayList<>(candidates);
    cheapestFirst.sort(Comparator.comparingLong(Candidate::cost));
    return new Placer.Placed(
        chosen.server(),
        chosen.cloudOffer(),
        chosen.offer(),
        mayDecline ? rival(chosen, cheapestFirst) : null,
        record(chosen, cheapestFirst).withForecasts(bases));
  }

  private Candidate bidder(Bid bid) {
    return candidates.get(Collections.binarySearch(bids, bid, BY_SLOT));
  }

  private Bid choose(Dispatcher dispatcher, SplittableRandom random) {
    Bid best = dispatcher.choose(bids);
    if (!weighsCosts() || bidder(best).cloudOffer() != null) {
      return best;
    }
    Outlook run = requireNonNull(bases.get(bidder(best).name())).run();
    // Randomness spreads jobs over stale quotes, but must never pick one that costs more money.
    ToLongFunction<Bid> age =
        bid ->
            bidder(bid).cloudOffer() != null || bid.quote().surcharge() > best.quote().surcharge()
                ? 0
                : bidder(bid).server().unseenMicros();
    return Scatter.among(bids, best, Math.round(run.doubt()), age, random);
  }

  // A worker compares its own quote without delays to the rival's with them. By then the upload
  // has happened, and declining would take as long as the download.
  private static PeerMessage.@Nullable Rival rival(
      Candidate chosen, List<Candidate> cheapestFirst) {
    for (Candidate other : cheapestFirst) {
      if (!other.name().equals(chosen.name())) {
        return new PeerMessage.Rival(Math.max(other.cost(), chosen.cost()));
      }
    }
    return null;
  }

  private PlacementDecision record(Candidate chosen, List<Candidate> cheapestFirst) {
    List<PlacementDecision.Line> lines = new ArrayList<>();
    Map<String, Integer> seen = new HashMap<>();
    for (Candidate candidate : cheapestFirst) {
      boolean isChosen = candidate.bid().server() == chosen.bid().server();
      // These are journalled with every job, and a wide node's slots mostly say the same.
      int rank = seen.merge(candidate.name(), 1, Integer::sum);
      if (isChosen
          || (rank <= (candidate.server().profile().slots() <= LINES_PER_NODE ? LINES_PER_NODE : 1)
              && lines.size()
                  < (rank == 1 ? PlacementDecision.MAX_LINES : PlacementDecision.MAX_LINES / 2))) {
        lines.add(
            new PlacementDecision.Line(
                candidate.name(),
                candidate.offer().slots().get(0),
                isChosen,
                candidate.bid().quote(),
                candidate.server().ageMicros()));
      }
    }
    return new PlacementDecision(
        policy.label(), lines, cheapestFirst.size() - lines.size(), excluded);
  }

  private String whyNowhere() {
    // A missing label is the least informative reason, so those come last.
    return excluded.stream()
        .sorted(Comparator.comparing(node -> node.reason().startsWith("lacks")))
        .limit(NODES_NAMED_IN_REASON)
        .map(node -> node.node() + " " + node.reason())
        .collect(
            Collectors.joining(
                "; ",
                "no node can take it now: ",
                excluded.size() > NODES_NAMED_IN_REASON ? "; and more" : ""));
  }
}
