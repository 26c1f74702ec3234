package dev.edgewise.node.core.copies;

import static java.util.Objects.requireNonNull;

import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.copy.CopyQueries;
import dev.edgewise.node.model.copy.RaftMessage;
import dev.edgewise.node.model.copy.Term;
import dev.edgewise.node.model.copy.Verdict;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.peer.Member;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The ballots in which this node votes, and their verdicts. */
final class Ballots {
  private static final int KEPT_PER_HOME = 16;
  private static final int MAX_HOMES = 4_096;
  private static final int MAX_UNSENT = 256;
  private static final long IDLE_MICROS = 15_000_000;

  private final Loop loop;
  private final Journal journal;
  private final Peers peers;
  private final PeerCalls calls;
  private final Host host = new Host();
  private final Map<Member, NavigableMap<Long, BallotLog.Saved>> saved = new LinkedHashMap<>();
  private final Map<Term, Ballot> running = new LinkedHashMap<>();
  private Runnable listener = () -> {};
  private int unsent;

  /** The journal is this node's own disk, without its standby. */
  Ballots(Loop loop, Journal journal, Peers peers, PeerCalls calls) {
    this.loop = loop;
    this.journal = journal;
    this.peers = peers;
    this.calls = calls;
    calls.serveAtOnce(CopyQueries.Ballot.class, this::receive);
    calls.serveAtOnce(CopyQueries.Decided.class, query -> learn(query.term(), query.verdict()));
  }

  /** The listener hears whenever there is a new verdict. */
  void recover(Notes notes, Runnable onVerdict) {
    listener = onVerdict;
    notes
        .under(BallotLog.TOPIC)
        .forEach(state -> ofHome(state.term()).put(state.term().number(), state));
  }

  Optional<Verdict> verdict(Term term) {
    return stateOf(term).map(BallotLog.Saved::verdict);
  }

  /** Call it again every few seconds, until there is a verdict. */
  void propose(Term term, Verdict verdict) {
    join(term).ifPresent(ballot -> ballot.propose(verdict));
  }

  /** Stops voting where nobody asks any more. Call it about once a second. */
  void tick() {
    running
        .values()
        .removeIf(
            ballot -> {
              boolean idle = ballot.idleMicros() > IDLE_MICROS;
              if (idle) {
                ballot.close();
              }
              return idle;
            });
  }

  private CopyQueries.Known receive(CopyQueries.Ballot query) {
    // With a new disk, this node has forgotten the votes of the member that it was.
    if (query.to().equals(peers.member())) {
      join(query.term())
          .ifPresent(
              ballot ->
                  ballot
                      .caughtUpWith(query.message())
                      .ifPresentOrElse(
                          this::restart, () -> ballot.receive(query.from(), query.message())));
    }
    return new CopyQueries.Known(verdict(query.term()).orElse(null));
  }

  private void restart(BallotLog.Saved state) {
    requireNonNull(running.remove(state.term())).close();
    save(state);
  }

  private Optional<Ballot> join(Term term) {
    NavigableMap<Long, BallotLog.Saved> kept =
        saved.getOrDefault(term.home(), Collections.emptyNavigableMap());
    boolean mayBeForgotten = kept.size() >= KEPT_PER_HOME && term.number() < kept.firstKey();
    if (verdict(term).isPresent() || mayBeForgotten) {
      return Optional.empty();
    }
    return Optional.of(
        running.computeIfAbsent(
            term,
            same ->
                new Ballot(
                    stateOf(term).orElseGet(() -> BallotLog.Saved.empty(term)),
                    peers.member(),
                    loop,
                    host)));
  }

  private boolean learn(Term term, Verdict verdict) {
    boolean isNews = verdict(term).isEmpty();
    if (isNews) {
      Optional.ofNullable(running.remove(term)).ifPresent(Ballot::close);
      save(new BallotLog.Saved(term, 0, null, List.of(), verdict));
      loop.later(listener);
    }
    return isNews;
  }

  private Optional<BallotLog.Saved> stateOf(Term term) {
    return Optional.ofNullable(saved.get(term.home())).map(kept -> kept.get(term.number()));
  }

  private NavigableMap<Long, BallotLog.Saved> ofHome(Term term) {
    return saved.computeIfAbsent(term.home(), first -> new TreeMap<>());
  }

  private void save(BallotLog.Saved state) {
    NavigableMap<Long, BallotLog.Saved> kept = ofHome(state.term());
    if (!state.equals(kept.put(state.term().number(), state))) {
      journal.put(BallotLog.TOPIC, BallotLog.Saved.nameOf(state.term()), state);
    }
    if (kept.size() > KEPT_PER_HOME) {
      erase(kept.pollFirstEntry().getValue());
    }
    if (saved.size() > MAX_HOMES) {
      requireNonNull(saved.remove(saved.keySet().iterator().next())).values().forEach(this::erase);
    }
  }

  private void erase(BallotLog.Saved state) {
    Optional.ofNullable(running.remove(state.term())).ifPresent(Ballot::close);
    journal.erase(BallotLog.TOPIC, BallotLog.Saved.nameOf(state.term()));
  }

  private final class Host implements Ballot.Host {
    @Override
    public void send(BallotLog.Saved state, Member to, RaftMessage message) {
      if (unsent >= MAX_UNSENT || !peers.isUp(to)) {
        return;
      }
      Term term = state.term();
      unsent++;
      save(state);
      journal.afterWrites(
          () -> {
            unsent--;
            calls.ask(
                to.name(),
                new CopyQueries.Ballot(term, peers.member(), to, message),
                Reply.of(
                    known ->
                        Optional.ofNullable(known.verdict())
                            .ifPresent(verdict -> learn(term, verdict)),
                    silent -> {}));
          });
    }

    @Override
    public void decided(Term term, Verdict verdict) {
      if (learn(term, verdict)) {
        term.voters().stream()
            .filter(voter -> !voter.equals(peers.member()))
            .forEach(
                voter ->
                    calls.ask(
                        voter.name(), new CopyQueries.Decided(term, verdict), Reply.ignored()));
      }
    }
  }
}
