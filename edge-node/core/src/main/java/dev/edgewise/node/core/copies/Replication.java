package dev.edgewise.node.core.copies;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Custody;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.copy.CopyQueries;
import dev.edgewise.node.model.copy.Term;
import dev.edgewise.node.model.copy.Verdict;
import dev.edgewise.node.model.job.StoredFile;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Recovered;
import dev.edgewise.node.model.node.CopyStatus;
import dev.edgewise.node.model.peer.Member;
import dev.edgewise.node.model.peer.Takeover;
import dev.edgewise.node.model.run.RunId;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a standby for this home, and knows whether the home may act on its jobs.
 *
 * <pre>
 * alone    - a node can take a copy        -> copying    writes wait for the disk alone
 * copying  - the standby has caught up     -> sharing    in one site, writes wait for it too
 * sharing  - it is slow, down or leaving   -> parting    it, or a majority, must let the home go
 * parting  - one of them does              -> alone
 * parting  - neither does, or a restart    -> in doubt   the jobs from before are parked
 * in doubt - let go, or taken over         -> alone      after handing in what a successor has
 * </pre>
 */
final class Replication implements Custody {
  private static final Logger LOG = LoggerFactory.getLogger(Replication.class);
  private static final long STALL_MICROS = 3_000_000;
  private static final long SHAKY_MICROS = 750_000;
  private static final long HOLD_MICROS = 50_000;
  private static final int MAX_HELD = 10_000;
  private static final long PARTING_MICROS = 2_000_000;
  private static final long ASK_AGAIN_MICROS = 400_000;
  private static final long HAND_IN_MICROS = 60_000_000;
  private static final long GIVE_UP_MICROS = 600_000_000;
  private static final long FAR_SILENCE_MICROS = 60_000_000;
  private static final long MAX_BACKLOG_BYTES = 32 << 20;

  private final Copies.Parts parts;
  private final Loop loop;
  private final Peers peers;
  private final CopiedJournal journal;
  private final Ballots ballots;
  private final StandbyChoice choice;
  private final StandbyRequests requests;
  private final Set<Long> dismissed = new HashSet<>();
  private Tenure tenure;
  private @Nullable ParkedHome home;
  private Predicate<RunId> started = run -> false;
  private @Nullable OutgoingCopy copy;
  private @Nullable Long partingSince;
  private long standbySeenAt;
  private long askedAt;
  private @Nullable Long successorSeenAt;
  private long lastNumber;
  private int held;
  private boolean resuming;

  /** The parked jobs after a restart. Reading them again would take their memory twice. */
  private @Nullable Recovered asStarted;

  /** Whether the standby that the home goes on without may have started its jobs. */
  private boolean reclaims;

  /** The number of its own copy whose successor this node is about to take over; 0 if none. */
  private long returningCopy;

  private boolean stopping;

  Replication(Copies.Parts parts, Ballots ballots) {
    this.parts = parts;
    this.ballots = ballots;
    loop = parts.loop();
    peers = parts.peers();
    journal = parts.journal();
    choice = new StandbyChoice(loop, peers, parts.duties(), parts.coordinator());
    requests = new StandbyRequests(loop, peers, parts.calls(), () -> Optional.ofNullable(copy));
    tenure = Tenure.first(peers.member());
    // Incarnations are about a millisecond count, so numbers rise also after a restore.
    lastNumber = peers.self().incarnation() << 20;
    parts.calls().serveAtOnce(CopyQueries.NeedsCopy.class, this::needs);
    parts
        .calls()
        .serveAtOnce(CopyQueries.GoOnWithout.class, query -> goOnWithout(query.node(), false));
  }

  /** Takes up the journal's jobs, and parks them if a standby may have taken over. */
  void start(Recovered recovered, ParkedHome jobs, Predicate<RunId> startedHere) {
    home = jobs;
    started = startedHere;
    journal.recover(recovered.notes());
    recovered.notes().under(Tenure.TOPIC).forEach(saved -> tenure = saved);
    long highestKey = Math.max(recovered.highestKey(), journal.keyCeiling());
    if (!tenure.isInDoubt() && (!tenure.terms().isEmpty() || takenOver().isPresent())) {
      save(tenure.parked(highestKey));
    } else if (!tenure.isInDoubt() && parts.settings().copies() > 1 && recovered.highestKey() > 0) {
      // A start may be on this disk without its dispatch, whose run must not be named again.
      save(tenure.inEpochAfter(tenure.epoch()));
    }
    Long parkedUpTo = tenure.parkedUpTo();
    jobs.recover(recovered, Math.max(highestKey, requireNonNullElse(parkedUpTo, 0L)), parkedUpTo);
    partingSince = parkedUpTo == null ? null : loop.nowMicros();
    asStarted = parkedUpTo == null ? null : recovered;
  }

  /** Call it a few times a second, and when a verdict or a takeover becomes known. */
  void step() {
    if (!tenure.isInDoubt() && takenOver().isPresent()) {
      park("another node has taken over its jobs");
    }
    // A home that was restored from a backup may be behind the epochs that it has lost.
    takenOver()
        .filter(takeover -> takeover.lastEpoch() >= tenure.epoch())
        .ifPresent(takeover -> save(tenure.inEpochAfter(takeover.lastEpoch())));
    if (partingSince == null && copy != null) {
      review(copy);
    }
    if (partingSince != null) {
      part(loop.nowMicros() - partingSince);
    }
    if (partingSince == null
        && copy == null
        && parts.settings().copies() > 1
        && peers.self().rental() == null
        && !stopping) {
      choice.best().ifPresent(this::begin);
    }
  }

  private void begin(Peer standby) {
    long number = ++lastNumber;
    choice.chosen(standby.member());
    standbySeenAt = loop.nowMicros();
    copy =
        new OutgoingCopy(
            new OutgoingCopy.Source(
                journal,
                choice.takesDuties(standby) ? parts.duties().topics() : Set.of(),
                run -> tenure.dispatched(run),
                started,
                this::step),
            standby.member(),
            number,
            choice.isNeighbour(standby),
            new CopyStream(loop, peers, parts.calls(), standby.member(), number));
  }

  private void review(OutgoingCopy present) {
    Optional<Peer> peer =
        peers.named(present.standby.name()).filter(known -> known.member().equals(present.standby));
    standbySeenAt = peers.isUp(present.standby) ? loop.nowMicros() : standbySeenAt;
    Optional<String> fault = faultOf(present, peer);
    if (fault.isPresent() || peer.filter(standby -> isOutranked(present, standby)).isPresent()) {
      if (fault.isPresent()) {
        choice.failed(present.standby);
        LOG.warn("The standby {} is being dropped: {}", present.standby.name(), fault.get());
      }
      partingSince = loop.nowMicros();
    } else if (!present.isChangingTerm && (present.term != null || present.isReady())) {
      List<Member> before = present.term == null ? List.of() : present.term.witnesses();
      List<Member> witnesses =
          present.isNear ? choice.witnesses(present.standby, before) : List.of();
      if (present.term == null || !witnesses.equals(before)) {
        changeTerm(present, witnesses);
      }
    }
  }

  private Optional<String> faultOf(OutgoingCopy present, Optional<Peer> peer) {
    if (peer.isEmpty() || present.stream.failure().isPresent()) {
      return present.stream.failure().or(() -> Optional.of("it has gone"));
    }
    boolean stalled =
        present.stream.isStalledFor(journal.writesWait() ? STALL_MICROS : GIVE_UP_MICROS);
    if ((stalled && peer.get().isUp())
        || (!journal.writesWait() && present.stream.backlogBytes() > MAX_BACKLOG_BYTES)) {
      return Optional.of("it is too slow");
    }
    // A copy at another site outlasts a cut link, unless there is somewhere else to go.
    boolean outlastsCut =
        !present.isNear
            && !peer.get().isUp()
            && (loop.nowMicros() - standbySeenAt < FAR_SILENCE_MICROS || choice.best().isEmpty());
    return outlastsCut ? Optional.empty() : choice.whyUnfit(peer.get()).map(why -> "it " + why);
  }

  private boolean isOutranked(OutgoingCopy present, Peer standby) {
    return choice.hasBetterThan(standby)
        || present.hasDuties != (choice.takesDuties(standby) && !parts.duties().topics().isEmpty());
  }

  /** The standby's word on a new term is also its promise not to take over under the old one. */
  private void changeTerm(OutgoingCopy present, List<Member> witnesses) {
    Term term =
        new Term(
            ++lastNumber,
            present.number,
            peers.member(),
            present.standby,
            tenure.firstEpoch(),
            tenure.epoch(),
            witnesses);
    List<Term> binding = term.hasWitnesses() ? List.of(term) : List.of();
    tenure = tenure.withTerms(Stream.concat(tenure.terms().stream(), binding.stream()).toList());
    present.isChangingTerm = true;
    journal.sendTerm(
        tenure.note(),
        term,
        present.isNear,
        () -> {
          if (present.equals(copy)) {
            if (present.term == null) {
              choice.completed(present.standby);
              LOG.info("{} holds a copy of this node's jobs", present.standby.name());
            }
            present.term = term;
            present.isChangingTerm = false;
            save(tenure.withTerms(tenure.terms().stream().filter(binding::contains).toList()));
          }
        });
  }

  private void part(long sinceMicros) {
    List<Term> open = tenure.terms().stream().filter(term -> !isOver(term)).toList();
    if (!open.equals(tenure.terms()) && !reclaims) {
      save(tenure.withTerms(open));
    }
    if (!open.isEmpty()) {
      askToPart(open, sinceMicros);
    } else if (tenure.isInDoubt()) {
      if (reclaims || takenOver().filter(takeover -> !mayHandIn(takeover)).isEmpty()) {
        resume();
      }
    } else {
      endCopy(false);
      partingSince = null;
      dismissed.clear();
    }
  }

  /**
   * This home's records may be the only other ones, so it keeps them until its successor has a
   * standby.
   */
  private boolean mayHandIn(Takeover takeover) {
    Member owner = takeover.owner();
    Optional<Peer> successor = peers.named(owner.name()).filter(peer -> peers.isUp(owner));
    successorSeenAt =
        successor.isEmpty() ? null : requireNonNullElse(successorSeenAt, loop.nowMicros());
    return peers.hasLeft(owner.name())
        || takeover.copy() <= returningCopy
        || successor
            .filter(
                peer ->
                    peer.entry().load().copies().copies() > 1
                        || loop.nowMicros() - requireNonNull(successorSeenAt) >= HAND_IN_MICROS)
            .isPresent();
  }

  /**
   * Hears of a takeover by a node that this one is about to take over in turn. Returns whether it
   * was of this home, which has yet to give those jobs up. It then does so, and they come back as
   * they stood there.
   */
  boolean handInFirst(Takeover takeover) {
    if (!takeover.home().equals(peers.member())
        || (takeover.copy() <= tenure.handedIn() && !resuming)) {
      return false;
    }
    returningCopy = Math.max(returningCopy, takeover.copy());
    parts.owners().learn(takeover);
    loop.later(this::step);
    return true;
  }

  private boolean isOver(Term term) {
    return dismissed.contains(term.copy())
        || ballots.verdict(term).filter(Verdict.RELEASE::equals).isPresent()
        || ownTakeovers().anyMatch(takeover -> takeover.copy() == term.copy());
  }

  private void askToPart(List<Term> open, long sinceMicros) {
    Term last = open.get(open.size() - 1);
    if (!tenure.isInDoubt() && sinceMicros >= PARTING_MICROS) {
      park("neither its standby, " + last.standby().name() + ", nor a majority has let it go on");
    }
    if (loop.nowMicros() - askedAt >= ASK_AGAIN_MICROS) {
      askedAt = loop.nowMicros();
      parts
          .calls()
          .ask(
              last.standby().name(),
              new CopyQueries.Dismiss(last.home(), last.standby(), last.copy()),
              Reply.of(
                  promised -> {
                    dismissed.add(last.copy());
                    loop.later(this::step);
                  },
                  notYet -> {}));
      if (sinceMicros >= ASK_AGAIN_MICROS
          || !peers.isUp(last.standby())
          || (copy != null && copy.stream.isStalledFor(STALL_MICROS))) {
        open.forEach(term -> ballots.propose(term, Verdict.RELEASE));
      }
    }
  }

  /** Returns the standby or the successor that the home is waiting for, while it is in doubt. */
  Optional<Member> awaited() {
    return tenure.terms().stream()
        .filter(term -> !isOver(term))
        .map(Term::standby)
        .findFirst()
        .or(() -> takenOver().map(Takeover::owner))
        .filter(other -> tenure.isInDoubt() && !reclaims);
  }

  /**
   * Stops waiting for a node that is gone for good, and returns whether the home was waiting.
   *
   * @param mayHaveTakenOver whether nobody vouches that it has not
   */
  boolean goOnWithout(String node, boolean mayHaveTakenOver) {
    List<Term> open =
        tenure.terms().stream()
            .filter(
                term ->
                    term.standby().name().equals(node)
                        && !peers.isUp(term.standby())
                        && !isOver(term))
            .toList();
    boolean tookOver =
        takenOver()
            .map(Takeover::owner)
            .filter(owner -> owner.name().equals(node) && !peers.isUp(owner))
            .isPresent();
    if (open.isEmpty() && !tookOver) {
      return false;
    }
    if (tookOver
        || mayHaveTakenOver
        || open.stream().anyMatch(term -> ballots.verdict(term).isPresent())) {
      park(node + " may have taken them over");
      reclaims = true;
    }
    LOG.warn("Going on without the word of {}", node);
    open.forEach(term -> dismissed.add(term.copy()));
    partingSince = requireNonNullElse(partingSince, loop.nowMicros());
    loop.later(this::step);
    return true;
  }

  private void park(String reason) {
    if (tenure.isInDoubt()) {
      return;
    }
    LOG.warn("This node's unfinished jobs are parked: {}", reason);
    Tenure before = tenure;
    endCopy(true);
    save(tenure.parked(requireNonNull(home).keyAbove(journal.keyCeiling())));
    partingSince = requireNonNullElse(partingSince, loop.nowMicros());
    home.park(before::dispatched);
  }

  private void endCopy(boolean inDoubt) {
    if (copy != null) {
      copy.stream.close("the home has moved on");
      copy = null;
      journal.stopFollowing(inDoubt);
    }
  }

  private void resume() {
    if (!resuming) {
      resuming = true;
      Recovered unchanged = asStarted;
      asStarted = null;
      // After the writes, which a read does not wait for while the disk is failing.
      journal
          .disk()
          .afterWrites(
              () -> {
                if (unchanged == null) {
                  journal.disk().reread(Reply.of(this::resume, unreadable -> resuming = false));
                } else {
                  resume(unchanged);
                }
              });
    }
  }

  /** Each takeover is dealt with in a write of its own, and the journal then read again. */
  private void resume(Recovered journalled) {
    ParkedHome jobs = requireNonNull(home);
    long parkedUpTo = requireNonNull(tenure.parkedUpTo());
    Optional<Takeover> takeover = takenOver();
    Optional<Takeover> lost =
        takeover
            .filter(taken -> !peers.isUp(taken.owner()))
            .or(
                () ->
                    takeover.isPresent()
                        ? Optional.empty()
                        : tenure.terms().stream().findFirst().map(Replication::presumed))
            .filter(taken -> reclaims);
    reclaims = false;
    if (lost.isPresent()) {
      Takeover back = lost.get().takenBack(parkedUpTo);
      write(jobs.reclaim(journalled, back, lost.get().owner().name()), back);
      parts.owners().learn(back);
    } else if (takeover.isEmpty()) {
      save(tenure.withTerms(List.of()).resumed());
      resuming = false;
      partingSince = null;
      dismissed.clear();
      jobs.resume(journalled, parkedUpTo);
      loop.later(this::step);
    } else if (takeover.get().copy() <= returningCopy && !peers.isUp(takeover.get().owner())) {
      write(jobs.handIn(journalled, parkedUpTo, takeover.get(), Set.of()), takeover.get());
    } else if (mayHandIn(takeover.get())) {
      jobs.findResent(
          journalled,
          parkedUpTo,
          takeover.get(),
          Reply.of(
              resent -> {
                LOG.warn(
                    "{} has taken over the jobs that this node had", takeover.get().owner().name());
                write(jobs.handIn(journalled, parkedUpTo, takeover.get(), resent), takeover.get());
              },
              away -> resuming = false));
    } else {
      resuming = false;
    }
  }

  private static Takeover presumed(Term term) {
    return new Takeover(
        term.home(),
        term.firstEpoch(),
        term.lastEpoch(),
        term.copy(),
        0,
        term.standby(),
        1,
        true,
        true);
  }

  private void write(List<JournalRecord> records, Takeover dealtWith) {
    successorSeenAt = null;
    tenure = tenure.after(dealtWith).withTerms(List.of());
    journal.append(
        JournalRecord.with(tenure.note(), records),
        () -> {
          resuming = false;
          step();
        });
  }

  /** Returns a takeover of this home that it has yet to deal with. */
  private Optional<Takeover> takenOver() {
    return ownTakeovers()
        .filter(takeover -> takeover.copy() > tenure.handedIn())
        .min(Comparator.comparingLong(Takeover::copy));
  }

  private Stream<Takeover> ownTakeovers() {
    return parts.owners().of(peers.self().name()).stream()
        .filter(takeover -> takeover.home().equals(peers.member()));
  }

  private void save(Tenure next) {
    tenure = next;
    journal.append(next.note(), () -> {});
  }

  private boolean needs(CopyQueries.NeedsCopy query) {
    if (!query.home().equals(peers.member()) || partingSince != null) {
      return true;
    }
    return (copy != null && copy.number == query.copy())
        || (query.isComplete() && parts.settings().copies() > 1 && !isComplete());
  }

  /**
   * Asks the standby to wait for this home's return, and calls back when it has heard or is silent.
   */
  void stop(Runnable done) {
    stopping = true;
    requests.ask(new CopyQueries.Stopping(peers.member()), done);
  }

  void copySecrets(String tenant, Runnable done) {
    requests.ask(new CopyQueries.Secrets(peers.self().name(), tenant), done);
  }

  /** Returns the nodes that it must stay in touch with. */
  Stream<String> partners() {
    return Stream.concat(
            Stream.ofNullable(copy).map(present -> present.standby),
            tenure.terms().stream().flatMap(term -> term.voters().stream()))
        .map(Member::name);
  }

  CopyStatus status() {
    if (tenure.isInDoubt()) {
      return new CopyStatus(
          1,
          null,
          awaited()
              .map(
                  standby ->
                      "has parked its earlier jobs, which %s may have taken over; if that node is gone for good, run 'edgewise takeover %s'"
                          .formatted(standby.name(), standby.name()))
              .orElse(null));
    }
    return copy == null
        ? CopyStatus.ALONE
        : new CopyStatus(whyOneCopy().isEmpty() ? 2 : 1, copy.standby.name(), null);
  }

  private boolean isShaky() {
    return copy != null
        && journal.writesWait()
        && (partingSince != null
            || copy.stream.isStalledFor(SHAKY_MICROS)
            || peers
                .named(copy.standby.name())
                .filter(peer -> peer.silentMicros() < 2 * SHAKY_MICROS)
                .isEmpty());
  }

  private boolean isComplete() {
    return copy != null && copy.term != null && copy.stream.failure().isEmpty();
  }

  @Override
  public long epoch() {
    return parts.settings().copies() > 1 ? tenure.epoch() : 0;
  }

  @Override
  public boolean owns(RunId run) {
    return parts.owners().isOwner(peers.self().name(), run);
  }

  @Override
  public boolean isInDoubt() {
    return tenure.isInDoubt();
  }

  @Override
  public boolean writesWait() {
    return journal.writesWait();
  }

  @Override
  public int copiesOf(long key) {
    return isComplete() && key <= requireNonNull(copy).stream.highestKey() ? 2 : 1;
  }

  @Override
  public Optional<String> whyOneCopy() {
    if (copy == null) {
      return Optional.of(
          parts.settings().copies() > 1 ? "it has no standby" : "its setting 'copies' is 1");
    }
    String standby = "its standby, " + copy.standby.name() + ", ";
    if (!peers.isUp(copy.standby) || partingSince != null) {
      return Optional.of(standby + "is out of reach or leaving");
    }
    return isComplete() ? Optional.empty() : Optional.of(standby + "is still catching up");
  }

  @Override
  public void awaitCopy(Reply<Boolean> copied) {
    requests.awaitCopy(copied);
  }

  @Override
  public void prepare(List<StoredFile> files, Runnable done) {
    if (held < MAX_HELD && isShaky()) {
      // A job that a silent standby may have would be parked. One that waits need not be.
      held++;
      loop.after(
          HOLD_MICROS,
          () -> {
            held--;
            prepare(files, done);
          });
    } else if (files.isEmpty() || !journal.writesWait()) {
      done.run();
    } else {
      requests.copyFiles(files, done);
    }
  }
}
