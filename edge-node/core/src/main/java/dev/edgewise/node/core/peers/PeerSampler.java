package dev.edgewise.node.core.peers;

import static java.util.Objects.requireNonNull;

import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The members of a fleet that one node keeps in touch with, so that its traffic does not grow with
 * the fleet. It chooses its own site, the nearest nodes that it has met, a changing sample of the
 * rest, and whoever it has work with. It also answers those who have chosen it.
 */
public final class PeerSampler {
  private static final long SAMPLE_MICROS = 10_000_000;
  private static final long SEARCH_MICROS = 2_000_000;
  private static final int SEARCH_FACTOR = 4;
  private static final long POST_MICROS = 90_000;

  /** How many nodes of other sites to choose. */
  public record Size(int near, int sampled) {
    public static final Size EVERYONE = new Size(Peers.MAX_PEERS, 1);

    public Size {
      if (near < 0 || sampled < 1 || near > Peers.MAX_PEERS || sampled > Peers.MAX_PEERS) {
        throw new IllegalArgumentException(
            "peers.near must be from 0, and peers.sampled from 1, to " + Peers.MAX_PEERS);
      }
    }
  }

  /** Another member. A hub, such as the coordinator or a cloud machine, is chosen by all. */
  public record Member(String name, String site, boolean hub) {}

  /** Where to post this node's entry, and whether to ask for that node's in return. */
  interface Poster {
    void post(String node, boolean subscribe);
  }

  private final String site;
  private final Size size;
  private final Loop loop;
  private final SplittableRandom random;
  private final Map<String, Long> subscribedAt = new TreeMap<>();
  private final Set<String> members = new HashSet<>();
  private final Set<String> always = new TreeSet<>();
  private final Map<String, List<String>> optionalBySite = new TreeMap<>();
  private final List<String> unsampledSites = new ArrayList<>();
  private Set<String> picked = new TreeSet<>();
  private Set<String> engaged = Set.of();
  private long sampledAt;
  private long postedAt;

  PeerSampler(NodeProfile self, Size size, Loop loop) {
    this.site = self.site();
    this.size = size;
    this.loop = loop;
    this.random = new SplittableRandom(self.name().hashCode() + self.incarnation());
  }

  /** Takes the fleet's other members. In a small fleet, all are chosen. */
  public void follow(List<Member> others) {
    members.clear();
    always.clear();
    optionalBySite.clear();
    unsampledSites.clear();
    Predicate<Member> optional = other -> !other.hub() && !other.site().equals(site);
    boolean small = others.stream().filter(optional).count() <= size.near() + size.sampled();
    for (Member other : others) {
      members.add(other.name());
      if (small || !optional.test(other)) {
        always.add(other.name());
      } else {
        optionalBySite.computeIfAbsent(other.site(), first -> new ArrayList<>()).add(other.name());
      }
    }
    picked.removeIf(name -> !members.contains(name) || always.contains(name));
    fill(size.sampled());
  }

  /** Returns whether the node is a member that this one is deliberately out of touch with. */
  public boolean overlooks(String node) {
    return !quotes(node) && !subscribedAt.containsKey(node);
  }

  /** Returns whether jobs may be sent to the node. */
  public boolean quotes(String node) {
    return !isSelective()
        || always.contains(node)
        || picked.contains(node)
        || engaged.contains(node)
        || !members.contains(node);
  }

  /** Posts an entry to all who are in touch, about ten times a second at most. */
  void post(BoardEntry entry, Poster poster) {
    // An entry that says "idle" or "gone" may be the last for a while, so it is never held back.
    boolean idle = entry.load().queued() + entry.load().running() == 0;
    if (idle || loop.nowMicros() - postedAt >= POST_MICROS) {
      postedAt = loop.nowMicros();
      Stream.of(always, picked, engaged, subscribedAt.keySet())
          .flatMap(Set::stream)
          .filter(members::contains)
          .distinct()
          .forEach(node -> poster.post(node, quotes(node)));
    }
  }

  Stream<String> members() {
    return members.stream();
  }

  void subscribe(String node) {
    if (members.contains(node)) {
      subscribedAt.put(node, loop.nowMicros());
    }
  }

  boolean isSelective() {
    return !optionalBySite.isEmpty();
  }

  /**
   * Keeps the nearest of those that answered, and now and then samples others.
   *
   * @param withWork the nodes that hold its jobs, or whose jobs it holds
   * @param searching whether a job waits that none of the present peers can take
   */
  void review(Set<String> withWork, boolean searching, Function<String, Optional<Long>> roundTrip) {
    long now = loop.nowMicros();
    engaged = withWork;
    subscribedAt.values().removeIf(at -> now - at > Session.SILENCE_MICROS);
    if (now - sampledAt >= (searching ? SEARCH_MICROS : SAMPLE_MICROS)) {
      sampledAt = now;
      picked =
          picked.stream()
              .filter(node -> roundTrip.apply(node).isPresent())
              .sorted(Comparator.comparing(node -> roundTrip.apply(node).orElseThrow()))
              .limit(size.near())
              .collect(Collectors.toCollection(TreeSet::new));
      fill(searching ? SEARCH_FACTOR * size.sampled() : size.sampled());
    }
  }

  // Site by site, since a site's nodes are all about as near.
  private void fill(int sampled) {
    int wanted = size.near() + sampled;
    for (int tries = 0; isSelective() && picked.size() < wanted && tries < 4 * wanted; tries++) {
      if (unsampledSites.isEmpty()) {
        unsampledSites.addAll(optionalBySite.keySet());
      }
      List<String> nodes =
          requireNonNull(
              optionalBySite.get(unsampledSites.remove(random.nextInt(unsampledSites.size()))));
      picked.add(nodes.get(random.nextInt(nodes.size())));
    }
  }
}
