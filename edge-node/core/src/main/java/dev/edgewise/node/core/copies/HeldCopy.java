package dev.edgewise.node.core.copies;

import static java.util.Objects.requireNonNull;

import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.copy.Term;
import dev.edgewise.node.model.journal.CopyRow;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.peer.Member;
import dev.edgewise.node.model.peer.Takeover;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A copy of another home's journal, at its standby.
 *
 * <pre>
 * FOLLOWING -> CLAIMED    a majority finds the home silent; no batch is taken from now on
 * FOLLOWING -> OUTDATED   the home has gone on without it
 * CLAIMED   -> OUTDATED   the ballot let the home go on
 * CLAIMED   -> TAKING     the ballot gave this node the jobs
 * any       -> TAKING     an operator has ordered it, or the home has lost its disk
 * any       -> DISCARDED  it was taken over, or is of no more use; its rows are being erased
 * </pre>
 */
final class HeldCopy {
  static final Topic<Saved> TOPIC = new Topic<>("held-copy", Saved.class);

  enum State {
    FOLLOWING,
    CLAIMED,
    OUTDATED,
    TAKING,
    DISCARDED
  }

  /**
   * The note.
   *
   * @param number names its rows in this node's journal
   * @param copy its home's number for it
   * @param term null until it is complete
   * @param stale while it is being taken over, whether its home may have gone on past it
   */
  record Saved(
      long number,
      Member home,
      String site,
      long copy,
      @Nullable Term term,
      State state,
      boolean stale) {
    Saved under(Term next) {
      return new Saved(number, home, site, copy, next, state, stale);
    }

    JournalRecord note() {
      return TOPIC.put(Long.toString(number), this);
    }
  }

  private final Journal disk;
  private final Map<String, List<String>> digests = new HashMap<>();
  Saved saved;

  /** The next batch's sequence. Any will do after a restart, since only one is ever under way. */
  long nextSequence = -1;

  /** The rows of a change whose rest is to come. Null if there is none. */
  @Nullable List<CopyRow> partial;

  long partialBytes;

  /** The latest request for the batch that is being stored. */
  @Nullable Reply<Boolean> storing;

  /** While a batch is on its way to the disk, the state and the term must not change. */
  boolean isWriting;

  /** Whether a takeover or an erasure is under way. */
  boolean isBusy;

  /** How often a takeover has failed, when the next may be tried, and why the last failed. */
  int failures;

  long retryAt;

  @Nullable String obstacle;

  long homeSeenAt;
  long askedAt;

  /** The incarnation of the home that said that it is stopping, until another is seen. */
  @Nullable Long stoppedIncarnation;

  /** When an operator ordered its takeover, and who waits for that. */
  @Nullable Long orderedAt;

  final List<Reply<Takeover>> operators = new ArrayList<>();

  HeldCopy(Saved saved, Journal disk, long nowMicros) {
    this.saved = saved;
    this.disk = disk;
    homeSeenAt = nowMicros;
    askedAt = nowMicros;
  }

  Member home() {
    return saved.home();
  }

  State state() {
    return saved.state();
  }

  /** Returns whether it could be taken over. */
  boolean isComplete() {
    return saved.term() != null && state() != State.DISCARDED;
  }

  Term term() {
    return requireNonNull(saved.term(), "the copy is not complete");
  }

  void moveTo(State next, Runnable durable) {
    save(next, false, durable);
  }

  void take(boolean stale) {
    save(State.TAKING, stale, () -> {});
  }

  /** Follows its home no longer. */
  void retire(Runnable durable) {
    moveTo(isComplete() ? State.OUTDATED : State.DISCARDED, durable);
  }

  private void save(State next, boolean stale, Runnable durable) {
    saved =
        new Saved(saved.number(), home(), saved.site(), saved.copy(), saved.term(), next, stale);
    partial = null;
    disk.append(saved.note(), durable);
  }

  /** Notes which files the rows need kept. */
  void track(List<CopyRow> rows) {
    for (CopyRow row : rows) {
      CopyFormat.digestsIn(row)
          .ifPresent(
              needed ->
                  digests.compute(
                      row.key() + row.part(), (name, before) -> needed.isEmpty() ? null : needed));
    }
  }

  Stream<String> objectsInUse() {
    return digests.values().stream().flatMap(List::stream);
  }
}
