package dev.edgewise.node.core.peers;

import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.peer.Member;
import dev.edgewise.node.model.peer.Takeover;
import dev.edgewise.node.model.run.RunId;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Knows who owns each run: the home that dispatched it, or the node that has taken it over. */
public final class RunOwners {
  /** This node's own takeovers. They pass to its standby with the jobs. */
  public static final Topic<Takeover> TAKEN = new Topic<>("takeover", Takeover.class);

  private static final Topic<Takeover> HEARD = new Topic<>("run-owner", Takeover.class);
  private static final Topic<Member> ABANDONED = new Topic<>("abandoned-runs", Member.class);
  private static final int MAX_KEPT = 1_024;

  private final Peers peers;
  private final Journal journal;
  private final Map<String, Takeover> oldestFirst = new LinkedHashMap<>();

  /** The members some of whose runs this node has dropped without their owner's word. */
  private final Set<Member> abandoned = new LinkedHashSet<>();

  public RunOwners(Peers peers, Journal journal) {
    this.peers = peers;
    this.journal = journal;
  }

  public void recover(Notes notes) {
    Stream.concat(notes.under(HEARD).stream(), notes.under(TAKEN).stream()).forEach(this::remember);
    abandoned.addAll(notes.under(ABANDONED));
  }

  /** Takes word of a takeover, and returns whether that was news. */
  public boolean learn(Takeover takeover) {
    Takeover before = oldestFirst.get(takeover.name());
    Takeover now = remember(takeover);
    if (now.equals(before)) {
      return false;
    }
    journal.put(HEARD, now.name(), now);
    if (before != null && isOwn(before) && !isOwn(now)) {
      journal.erase(TAKEN, now.name());
    }
    if (oldestFirst.size() > MAX_KEPT) {
      Takeover oldest = oldestFirst.values().iterator().next();
      oldestFirst.remove(oldest.name());
      tellPeersOf(oldest.home().name());
      journal.erase(HEARD, oldest.name());
      journal.erase(TAKEN, oldest.name());
    }
    return true;
  }

  private Takeover remember(Takeover heard) {
    Takeover best =
        oldestFirst.merge(
            heard.name(),
            heard,
            (known, other) -> {
              Takeover later = Takeover.PRECEDENCE.compare(other, known) > 0 ? other : known;
              return known.homeReturned() || other.homeReturned() ? later.afterReturn() : later;
            });
    tellPeersOf(best.home().name());
    return best;
  }

  private void tellPeersOf(String home) {
    peers.setTakeovers(home, of(home));
  }

  /** Notes the homes that are back. Call it about once a second. */
  public void tick() {
    all()
        .filter(
            takeover ->
                !takeover.homeReturned() && peers.memberUp(takeover.home().name()).isPresent())
        .toList()
        .forEach(takeover -> learn(takeover.afterReturn()));
  }

  public Stream<Takeover> all() {
    return oldestFirst.values().stream();
  }

  /** Returns the takeovers of the homes of that name. */
  public List<Takeover> of(String home) {
    return all().filter(takeover -> takeover.home().name().equals(home)).toList();
  }

  /** Returns those whose jobs this node has. */
  public List<Takeover> own() {
    return all().filter(this::isOwn).toList();
  }

  private boolean isOwn(Takeover takeover) {
    return takeover.owner().equals(peers.member());
  }

  /** Returns the name of the node that owns a run, or did until it lost its disk. */
  public String nameOf(RunId run) {
    return takeoverOf(run).map(takeover -> takeover.owner().name()).orElse(run.home());
  }

  /** Returns whether the node, with the journal that it has now, owns the run. */
  public boolean isOwner(String node, RunId run) {
    return run.epoch() == 0
        ? run.home().equals(node)
        : peers.memberOf(node).filter(ownerOf(run)::equals).isPresent();
  }

  /** Returns whether the run's owner has lost its journal, and no successor is known. */
  public boolean isOrphan(RunId run) {
    return run.epoch() != 0 && peers.isReplaced(ownerOf(run));
  }

  /** Notes that a run is dropped without its owner's word. Call it before that is journalled. */
  public void abandon(RunId run) {
    Member home = Member.dispatcherOf(run);
    if (run.epoch() != 0 && abandoned.add(home)) {
      journal.put(ABANDONED, Long.toString(home.origin()), home);
      if (abandoned.size() > MAX_KEPT) {
        Member oldest = abandoned.iterator().next();
        abandoned.remove(oldest);
        journal.erase(ABANDONED, Long.toString(oldest.origin()));
      }
    }
  }

  /** Returns whether a run that this node does not hold may have started here all the same. */
  public boolean mayHaveStarted(RunId run) {
    return takeoverOf(run)
        .filter(takeover -> takeover.stale() || abandoned.contains(takeover.home()))
        .isPresent();
  }

  private Member ownerOf(RunId run) {
    return takeoverOf(run).map(Takeover::owner).orElseGet(() -> Member.dispatcherOf(run));
  }

  private Optional<Takeover> takeoverOf(RunId run) {
    List<Takeover> ofHome = peers.takeoversOf(run.home());
    return ofHome.isEmpty()
        ? Optional.empty()
        : ofHome.stream().filter(takeover -> takeover.covers(run)).max(Takeover.PRECEDENCE);
  }
}
