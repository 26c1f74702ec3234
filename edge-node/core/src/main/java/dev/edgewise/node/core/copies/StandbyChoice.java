package dev.edgewise.node.core.copies;

import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Duties;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.copy.CopyQueries;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.peer.Member;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Chooses a home's standby, and the witnesses that vote with the two. */
final class StandbyChoice {
  /** A neighbour that restarts should not cost a whole copy over a link. */
  private static final long NEIGHBOUR_WAIT_MICROS = 30_000_000;

  private static final long MEETING_MICROS = 5_000_000;
  private static final long SHUNNED_MICROS = 30_000_000;
  private static final long RETRY_MICROS = 2_000_000;
  private static final long WITNESS_WAIT_MICROS = 60_000_000;
  private static final int MAX_WITNESSES = 3;
  private static final int MAX_DOUBLINGS = 7;

  private record Failure(long at, int doublings) {}

  private final Loop loop;
  private final Peers peers;
  private final Duties duties;
  private final Supplier<Optional<String>> coordinator;
  private final Map<Member, Failure> failures = new HashMap<>();
  private final Map<Member, Long> witnessSeenAt = new HashMap<>();
  private long otherSitesFrom;
  private @Nullable Member latest;

  StandbyChoice(Loop loop, Peers peers, Duties duties, Supplier<Optional<String>> coordinator) {
    this.loop = loop;
    this.peers = peers;
    this.duties = duties;
    this.coordinator = coordinator;
    otherSitesFrom = loop.nowMicros() + MEETING_MICROS;
  }

  /** Passes the node over for a while if there is another, and tries it ever more seldom if not. */
  void failed(Member node) {
    failures
        .values()
        .removeIf(failure -> loop.nowMicros() - failure.at() > RETRY_MICROS << (MAX_DOUBLINGS + 1));
    failures.merge(
        node,
        new Failure(loop.nowMicros(), 0),
        (before, now) -> new Failure(now.at(), Math.min(before.doublings() + 1, MAX_DOUBLINGS)));
  }

  void completed(Member node) {
    failures.remove(node);
  }

  void chosen(Member node) {
    latest = node;
  }

  Optional<Peer> best() {
    List<Peer> able = peers.all().stream().filter(peer -> whyUnfit(peer).isEmpty()).toList();
    if (able.stream().anyMatch(this::isNeighbour)) {
      otherSitesFrom = loop.nowMicros() + NEIGHBOUR_WAIT_MICROS;
    }
    return able.stream()
        .filter(
            peer -> isNeighbour(peer) || takesDuties(peer) || loop.nowMicros() >= otherSitesFrom)
        .filter(peer -> !hasFailedWithin(peer, RETRY_MICROS))
        .min(
            Comparator.<Peer, Boolean>comparing(peer -> hasFailedWithin(peer, SHUNNED_MICROS))
                .thenComparingInt(this::rank)
                // The last one has the files already.
                .thenComparing(peer -> !peer.member().equals(latest))
                .thenComparingLong(peer -> isNeighbour(peer) ? 0 : peer.delayMicros())
                .thenComparing(inRing()));
  }

  /** Returns whether another node is so much better that a new copy is worth its cost. */
  boolean hasBetterThan(Peer present) {
    return best()
        .filter(other -> rank(other) < rank(present) && !hasFailedWithin(other, SHUNNED_MICROS))
        .isPresent();
  }

  /** Says why the node cannot be a standby now, to follow its name. */
  Optional<String> whyUnfit(Peer peer) {
    if (!mayVote(peer)) {
      return Optional.of(peer.isUp() ? "cannot keep copies" : "is down");
    }
    NodeLoad.Intake intake = peer.entry().load().intake();
    return intake == NodeLoad.Intake.FULL ? Optional.empty() : intake.objection();
  }

  boolean isNeighbour(Peer peer) {
    return !peers.isInOtherSite(peer.profile());
  }

  boolean takesDuties(Peer peer) {
    return duties.canPassTo(peer.profile().name());
  }

  /**
   * Returns one or three of the site's other nodes, so that the voters are odd in number. Where
   * there is none, the coordinator votes. Those that it has are kept through a restart.
   */
  List<Member> witnesses(Member standby, List<Member> present) {
    witnessSeenAt.keySet().retainAll(present);
    List<Member> neighbours = new ArrayList<>();
    List<Member> others = new ArrayList<>();
    for (Member witness : present) {
      if (peers.isUp(witness) || !witnessSeenAt.containsKey(witness)) {
        witnessSeenAt.put(witness, loop.nowMicros());
      }
    }
    peers.all().stream()
        .filter(peer -> !peer.member().equals(standby))
        .filter(
            peer ->
                mayVote(peer)
                    || loop.nowMicros()
                            - witnessSeenAt.getOrDefault(peer.member(), Long.MIN_VALUE / 2)
                        < WITNESS_WAIT_MICROS)
        .sorted(
            Comparator.<Peer, Boolean>comparing(peer -> !peer.isUp())
                .thenComparing(peer -> !present.contains(peer.member()))
                .thenComparing(inRing()))
        .forEach(
            peer -> {
              if (isNeighbour(peer)) {
                neighbours.add(peer.member());
              } else if (coordinator.get().filter(peer.profile().name()::equals).isPresent()) {
                others.add(peer.member());
              }
            });
    List<Member> chosen =
        neighbours.isEmpty()
            ? others
            : neighbours.subList(0, neighbours.size() < MAX_WITNESSES ? 1 : MAX_WITNESSES);
    return chosen.stream().sorted(Comparator.comparing(Member::name)).toList();
  }

  private int rank(Peer peer) {
    return (takesDuties(peer) ? 0 : 2) + (isNeighbour(peer) ? 0 : 1);
  }

  private boolean hasFailedWithin(Peer peer, long micros) {
    Failure failure = failures.get(peer.member());
    return failure != null
        && loop.nowMicros() - failure.at() < Math.max(micros, RETRY_MICROS << failure.doublings());
  }

  private static boolean mayVote(Peer peer) {
    return peer.isUp()
        && peer.profile().rental() == null
        && peer.profile().protocol().version() >= CopyQueries.PROTOCOL;
  }

  /** Each node prefers the next by name, which spreads the copies. */
  private Comparator<Peer> inRing() {
    String self = peers.self().name();
    return Comparator.<Peer, Boolean>comparing(peer -> peer.profile().name().compareTo(self) < 0)
        .thenComparing(peer -> peer.profile().name());
  }
}
