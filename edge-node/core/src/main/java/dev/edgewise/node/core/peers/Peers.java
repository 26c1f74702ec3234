package dev.edgewise.node.core.peers;

import static java.util.Objects.requireNonNull;

import dev.edgewise.algorithms.ondisc.internal.Observation;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Network;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.peer.Envelope;
import dev.edgewise.node.model.peer.Member;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.peer.SessionFrame;
import dev.edgewise.node.model.peer.Takeover;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The other nodes that this one has heard of, each with a {@link Session}. */
public final class Peers {
  static final int MAX_PEERS = 4096;
  private static final long FORGET_AFTER_MICROS = TimeUnit.DAYS.toMicros(1);

  /**
   * Hears of sessions and their messages, on the node's loop. A session's messages come once each,
   * in the order sent, and only between its start and its end. Those in flight at its end are lost.
   */
  public interface Listener {
    void sessionStarted(String peer, String store);

    void sessionEnded(String peer);

    void received(String peer, PeerMessage message);

    /** A node may now take jobs that it could not before. */
    void boardChanged();

    /** A node that had no idle slot has one. */
    void roomAppeared();

    /** Another node has seen something of a job's size. */
    void observed(Observation observation);
  }

  private final NodeProfile self;
  private final Loop loop;
  private final Network network;

  private final double caution;
  private final NavigableMap<String, Peer> peers = new TreeMap<>();
  private final Map<String, Session> sessions = new TreeMap<>();

  private final Map<String, List<Takeover>> takeovers = new HashMap<>();
  private final Member member;
  private final DepartedNodes departed;

  private long lastEpoch;
  private @Nullable Listener listener;
  private final PeerSampler sampler;

  public Peers(
      NodeProfile self,
      Loop loop,
      Network network,
      Journal journal,
      double caution,
      PeerSampler.Size size) {
    this.sampler = new PeerSampler(self, size, loop);
    this.departed = new DepartedNodes(journal);
    this.caution = caution;
    this.self = self;
    this.member = Member.of(self);
    this.loop = loop;
    this.network = network;

    this.lastEpoch = self.firstSerial();
  }

  /** Call it before any entry or frame arrives. */
  public void start(Notes notes, Listener core) {
    departed.recover(notes);
    listener = core;
  }

  public NodeProfile self() {
    return self;
  }

  /** Returns the profile of any known node, this one included. */
  public Optional<NodeProfile> profileOf(String name) {
    return name.equals(self.name()) ? Optional.of(self) : named(name).map(Peer::profile);
  }

  /** Turns a time of any node's monotonic clock into one of this node's. It must be in session. */
  public long ownTime(String node, long theirMicros) {
    return named(node).map(peer -> peer.ownTime(theirMicros)).orElse(theirMicros);
  }

  /** Returns whether a node is in another site. */
  public boolean isInOtherSite(NodeProfile node) {
    return !node.site().equals(self.site());
  }

  /** Returns the profiles of the other nodes that are up. */
  public Stream<NodeProfile> profilesUp() {
    return peers.values().stream().filter(Peer::isUp).map(Peer::profile);
  }

  /**
   * Returns the nodes that may hold jobs, this one included, whether or not it has heard from them.
   */
  public Set<String> homes() {
    Set<String> homes = new TreeSet<>(peers.keySet());
    homes.add(self.name());
    sampler.members().filter(member -> !hasLeft(member)).forEach(homes::add);
    homes.removeIf(this::isTakenOver);
    return homes;
  }

  /** Returns whether the node is known to speak a protocol before that one. */
  public boolean isOlderThan(int protocol, String node) {
    return profileOf(node).filter(known -> known.protocol().version() < protocol).isPresent();
  }

  /** Returns whether it is another node, and not known to be too old for that protocol. */
  public boolean isOtherSpeaking(int protocol, String node) {
    return !node.equals(self.name()) && !isOlderThan(protocol, node);
  }

  /** A member outside the sample may be up, so it does not count as down. */
  public boolean isDown(String node) {
    return !node.equals(self.name())
        && !sampler.overlooks(node)
        && named(node).filter(Peer::isUp).isEmpty();
  }

  /** Sends this node's entry to the members that it is in touch with. */
  public void post(BoardEntry entry) {
    sampler.post(
        entry, (node, subscribe) -> network.send(node, new Envelope.Posted(entry, subscribe)));
  }

  /** Returns them by name. */
  public Collection<Peer> all() {
    return Collections.unmodifiableCollection(peers.values());
  }

  public Optional<Peer> named(String name) {
    return Optional.ofNullable(peers.get(name));
  }

  /** Returns the peer of that name, unless it has had another journal since. */
  public Optional<Peer> peerOf(Member node) {
    return named(node.name()).filter(known -> known.member().equals(node));
  }

  public PeerSampler sampler() {
    return sampler;
  }

  /** Returns those that this node sends jobs to, by name. */
  public Stream<Peer> quoted() {
    return peers.values().stream().filter(peer -> sampler.quotes(peer.profile().name()));
  }

  /** Takes an entry that its node has posted, perhaps with a request for this node's. */
  public void receive(BoardEntry posted, boolean subscribes) {
    if (subscribes) {
      sampler.subscribe(posted.profile().name());
    }
    learn(posted);
  }

  /**
   * In a large fleet, changes the sample and lets go of those outside it. Call it about once a
   * second.
   */
  public void review(Supplier<Set<String>> withWork, boolean searching) {
    if (sampler.isSelective()) {
      sampler.review(
          withWork.get(),
          searching,
          node -> named(node).filter(Peer::isUp).map(Peer::roundTripMicros));
      peers.keySet().stream().filter(sampler::overlooks).toList().forEach(this::forget);
    }
  }

  /** Takes an entry from the board or from a message. Old news is passed over. */
  public void learn(BoardEntry entry) {
    NodeProfile profile = entry.profile();
    String name = profile.name();
    Peer peer = peers.get(name);
    if (name.equals(self.name()) || sampler.overlooks(name) || departed.contains(profile)) {
      return;
    }
    if (peer != null && entry.isNewerThan(peer.entry())) {
      update(peer, entry);
    } else if (peer == null
        ? peers.size() < MAX_PEERS
        : !peer.isUp() && profile.incarnation() != peer.profile().incarnation()) {
      // An entry that looks older may come from a new disk on a box whose clock is behind. If it
      // really is old, no session will start with its dead process.
      Session session =
          new Session(self, profile, loop, network, requireNonNull(listener), () -> ++lastEpoch);
      sessions.put(name, session);
      Peer newcomer = new Peer(self, loop, session, entry, caution);
      peers.put(name, newcomer);
      departed.remove(name);
      update(newcomer, entry);
    }
  }

  private void update(Peer peer, BoardEntry entry) {
    BoardEntry before = peer.entry();
    peer.update(entry);
    peer.takeObservations().forEach(requireNonNull(listener)::observed);
    if (entry.load().hasIdleSlot() && !before.load().hasIdleSlot()) {
      listener.roomAppeared();
    }
    if (entry.load().intake() == NodeLoad.Intake.LEFT) {
      forget(entry.profile().name());
      departed.add(entry.profile());
    } else if (entry.load().intake() != before.load().intake()
        || entry.profile().incarnation() != before.profile().incarnation()) {
      requireNonNull(listener).boardChanged();
    }
  }

  /** Returns the node that has taken over the jobs of one that was found dead, if any has. */
  public Optional<String> successorOf(String node) {
    return takeoversOf(node).stream()
        .filter(takeover -> !takeover.owner().name().equals(node))
        .max(
            Comparator.comparing((Takeover takeover) -> !takeover.homeReturned())
                .thenComparingLong(Takeover::copy))
        .map(takeover -> takeover.owner().name());
  }

  /** Returns whether the node's jobs were taken over, and it has not been seen since. */
  public boolean isTakenOver(String node) {
    return takeoversOf(node).stream().anyMatch(takeover -> !takeover.homeReturned())
        && isDown(node);
  }

  public Stream<String> takenOver() {
    return takeovers.keySet().stream().filter(this::isTakenOver);
  }

  List<Takeover> takeoversOf(String node) {
    return takeovers.getOrDefault(node, List.of());
  }

  void setTakeovers(String node, List<Takeover> known) {
    if (known.isEmpty()) {
      takeovers.remove(node);
    } else {
      takeovers.put(node, known);
    }
  }

  /** Returns this node with its journal. */
  public Member member() {
    return member;
  }

  /** Returns any known node, this one included, with the journal that it last had. */
  public Optional<Member> memberOf(String name) {
    return name.equals(self.name()) ? Optional.of(member) : named(name).map(Peer::member);
  }

  /** The same, if it is up. */
  public Optional<Member> memberUp(String name) {
    return name.equals(self.name())
        ? Optional.of(member)
        : named(name).filter(Peer::isUp).map(Peer::member);
  }

  public boolean isUp(Member node) {
    return memberUp(node.name()).filter(node::equals).isPresent();
  }

  /** Returns whether a node of that name is up with another journal. */
  public boolean isReplaced(Member node) {
    return memberUp(node.name()).filter(now -> !now.equals(node)).isPresent();
  }

  /** Returns whether the node drained and went, and has not come back. */
  public boolean hasLeft(String name) {
    return departed.contains(name);
  }

  public void forget(String name) {
    peers.remove(name);
    Optional.ofNullable(sessions.remove(name)).ifPresent(Session::end);
  }

  /** Takes a frame. One from a node that is not on the board yet is dropped; it will send more. */
  public void receive(String from, SessionFrame frame) {
    Session session = sessions.get(from);
    if (session != null) {
      session.receive(frame);
    }
  }

  public void send(String node, PeerMessage message) {
    Session session = sessions.get(node);
    if (session != null) {
      session.send(message);
    }
  }

  /** Sends heartbeats, resends, and notices silence. Call it about ten times a second. */
  public void tick() {
    sessions.values().forEach(Session::tick);
    peers
        .entrySet()
        .removeIf(
            peer ->
                peer.getValue().ageMicros() > FORGET_AFTER_MICROS
                    && !requireNonNull(sessions.get(peer.getKey())).isUp());
    sessions.keySet().retainAll(peers.keySet());
  }
}
