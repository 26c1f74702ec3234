package dev.edgewise.node.peers;

import static java.util.Objects.requireNonNull;

import dev.edgewise.node.protocol.BoardEntry;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.NodeLoad;
import dev.edgewise.node.protocol.NodeProfile;
import dev.edgewise.node.protocol.Notebook;
import dev.edgewise.node.protocol.Notes;
import dev.edgewise.node.protocol.PeerMessage;
import dev.edgewise.node.protocol.Post;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The other nodes that this one has heard of, each with a {@link Session}. */
public final class Peers implements Post {
  static final int MAX_PEERS = 4096;
  private static final long FORGET_AFTER_MICROS = TimeUnit.DAYS.toMicros(1);
  private static final int EPOCH_BITS_PER_INCARNATION = 20;

  /** Hears of sessions and their messages, on the node's loop. */
  public interface Listener {
    void sessionStarted(String peer, String store);

    void sessionEnded(String peer);

    void received(String peer, PeerMessage message);

    /** A node may now take jobs that it could not before. */
    void boardChanged();
  }

  private final NodeProfile self;
  private final Loop loop;
  private final Network network;
  private final Listener listener;
  private final double caution;
  private final NavigableMap<String, Peer> peers = new TreeMap<>();
  private final Map<String, Session> sessions = new TreeMap<>();

  private final DepartedNodes departed;

  private long lastEpoch;
  private final Circle circle;

  public Peers(
      NodeProfile self,
      Loop loop,
      Network network,
      Notebook notebook,
      Listener listener,
      double caution,
      Circle.Size size) {
    this.circle = new Circle(self, size, loop);
    this.departed = new DepartedNodes(notebook);
    this.caution = caution;
    this.self = self;
    this.loop = loop;
    this.network = network;
    this.listener = listener;
    // Incarnations are about a millisecond count, so epochs stay below those of the next start.
    this.lastEpoch = self.incarnation() << EPOCH_BITS_PER_INCARNATION;
  }

  public void recover(Notes notes) {
    departed.recover(notes);
  }

  /** Returns them by name. */
  public Collection<Peer> all() {
    return Collections.unmodifiableCollection(peers.values());
  }

  public Optional<Peer> named(String name) {
    return Optional.ofNullable(peers.get(name));
  }

  public Circle circle() {
    return circle;
  }

  /** Returns those that this node sends jobs to, by name. */
  public Stream<Peer> quoted() {
    return peers.values().stream().filter(peer -> circle.quotes(peer.profile().name()));
  }

  /** Takes an entry that its node has posted, perhaps with a request for this node's. */
  public void receive(BoardEntry posted, boolean subscribes) {
    if (subscribes) {
      circle.subscribe(posted.profile().name());
    }
    learn(posted);
  }

  /**
   * In a large fleet, changes the circle and lets go of those outside it. Call it about once a
   * second.
   */
  public void review(Supplier<Set<String>> withWork, boolean searching) {
    if (circle.isSelective()) {
      circle.review(
          withWork.get(),
          searching,
          node -> named(node).filter(Peer::isUp).map(Peer::roundTripMicros));
      peers.keySet().stream().filter(circle::overlooks).toList().forEach(this::forget);
    }
  }

  /** Takes an entry from the board or from a message. Old news is passed over. */
  public void learn(BoardEntry entry) {
    NodeProfile profile = entry.profile();
    String name = profile.name();
    Peer peer = peers.get(name);
    if (name.equals(self.name()) || circle.overlooks(name) || departed.contains(profile)) {
      return;
    }
    if (peer != null && entry.isNewerThan(peer.entry())) {
      update(peer, entry);
    } else if (peer == null
        ? peers.size() < MAX_PEERS
        : !peer.isUp() && profile.incarnation() != peer.profile().incarnation()) {
      // A new or restored disk on a box whose clock is behind looks older than the node it
      // replaces.
      // If the entry really is old, it costs nothing: no session can start with a dead process.
      Session session = new Session(self, profile, loop, network, listener, () -> ++lastEpoch);
      sessions.put(name, session);
      Peer stranger = new Peer(self.name(), loop, session, entry, caution);
      peers.put(name, stranger);
      departed.remove(name);
      update(stranger, entry);
    }
  }

  private void update(Peer peer, BoardEntry entry) {
    BoardEntry before = peer.entry();
    peer.update(entry);
    if (entry.load().intake() == NodeLoad.Intake.LEFT) {
      forget(entry.profile().name());
      departed.add(entry.profile());
    } else if (entry.load().intake() != before.load().intake()
        || entry.profile().incarnation() != before.profile().incarnation()) {
      listener.boardChanged();
    }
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
  public void receive(Frame frame) {
    Session session = sessions.get(frame.from());
    if (session != null) {
      session.receive(frame);
    }
  }

  @Override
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
