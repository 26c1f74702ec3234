package dev.edgewise.node.core.copies;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.peers.RunOwners;
import dev.edgewise.node.core.port.Custody;
import dev.edgewise.node.core.port.Duties;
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
  private static final long UNRESPONSIVE_MICROS = 750_000;
  private static final long HOLD_MICROS = 50_000;
  private static final int MAX_HELD_SUBMISSIONS = 10_000;
  private static final long PARTING_MICROS = 2_000_000;
  private static final long ASK_AGAIN_MICROS = 400_000;
  private static final long GIVE_UP_MICROS = 600_000_000;
  private static final long FAR_SILENCE_MICROS = 60_000_000;
  private static final long MAX_BACKLOG_BYTES = 32 << 20;

  private final boolean wantsStandby;
  private final PeerCalls calls;
  private final RunOwners owners;
  private final Duties duties;
  private final Loop loop;
  private final Peers peers;
  private final CopiedJournal journal;
  private final Ballots ballots;
  private final StandbyChoice choice;
  private final StandbyRequests requests;

  /** The numbers of the copies whose standbys have promised not to take over. */
  private final Set<Long> dismissed = new HashSet<>();

  private final Ownership ownership;
  private @Nullable ParkedHome home;
  private @Nullable Resumption resumption;
  private Predicate<RunId> started = run -> false;
  private @Nullable OutgoingCopy copy;

  /** When the home began to part from its standby; null unless it is parting or in doubt. */
  private @Nullable Long partingSince;

  private long standbySeenAt;
  private long askedAt;
  private long lastNumber;
  private int heldSubmissions;
  private boolean stopping;

  Replication(Copies.Parts parts, Ballots ballots) {
    wantsStandby = parts.settings().copies() > 1;
    calls = parts.calls();
    owners = parts.owners();
    duties = parts.duties();
    this.ballots = ballots;
    loop = parts.loop();
    peers = parts.peers();
    journal = parts.journal();
    choice = new StandbyChoice(loop, peers, duties, parts.coordinator());
    requests = new StandbyRequests(loop, peers, calls, () -> Optional.ofNullable(copy));
    ownership = new Ownership(peers.member(), journal, owners);
    lastNumber = peers.self().firstSerial();
    calls.serveAtOnce(CopyQueries.NeedsCopy.class, this::needs);
    calls.serveAtOnce(CopyQueries.GoOnWithout.class, query -> goOnWithout(query.node(), false));
  }

  /** Takes up the journal's jobs, and parks them if a standby may have taken over. */
  void start(Recovered recovered, ParkedHome jobs, Predicate<RunId> startedHere) {
    home = jobs;
    started = startedHere;
    journal.recover(recovered.notes());
    ownership.recover(recovered.notes());
    long highestKey = Math.max(recovered.highestKey(), journal.keyCeiling());
    if (!tenure().isInDoubt()
        && (!tenure().terms().isEmpty() || ownership.pendingTakeover().isPresent())) {
      ownership.save(tenure().parked(highestKey));
    } else if (!tenure().isInDoubt() && wantsStandby && recovered.highestKey() > 0) {
      // With a standby, a run's start can reach this disk before its dispatch does. A new epoch
      // keeps the next dispatch of that job from getting the same run id.
      ownership.save(tenure().inEpochAfter(tenure().epoch()));
    }
    Long parkedUpTo = tenure().parkedUpTo();
    jobs.recover(recovered, Math.max(highestKey, requireNonNullElse(parkedUpTo, 0L)), parkedUpTo);
    partingSince = parkedUpTo == null ? null : loop.nowMicros();
    resumption =
        new Resumption(
            new Resumption.Parts(loop, peers, journal, owners, ownership, jobs),
            parkedUpTo == null ? null : recovered,
            new ResumptionHost());
  }

  /** Call it a few times a second, and when a verdict or a takeover becomes known. */
  void step() {
    if (!tenure().isInDoubt() && ownership.pendingTakeover().isPresent()) {
      park("another node has taken over its jobs");
    }
    // A home that was restored from a backup may still be in an epoch that its successor owns.
    ownership
        .pendingTakeover()
        .filter(takeover -> takeover.lastEpoch() >= tenure().epoch())
        .ifPresent(takeover -> ownership.save(tenure().inEpochAfter(takeover.lastEpoch())));
    if (partingSince == null && copy != null) {
      review(copy);
    }
    if (partingSince != null) {
      part(loop.nowMicros() - partingSince);
    }
    if (partingSince == null
        && copy == null
        && wantsStandby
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
                choice.takesDuties(standby) ? duties.topics() : Set.of(),
                run -> tenure().dispatched(run),
                started,
                this::step),
            standby.member(),
            number,
            choice.isNeighbour(standby),
            new CopyStream(loop, peers, calls, standby.member(), number));
  }

  private void review(OutgoingCopy present) {
    Optional<Peer> peer = peers.peerOf(present.standby);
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
    // A standby in another site is kept through a cut link. It is replaced only after a long
    // silence, and only if another node could take its place.
    boolean outlastsCut =
        !present.isNear
            && !peer.get().isUp()
            && (loop.nowMicros() - standbySeenAt < FAR_SILENCE_MICROS || choice.best().isEmpty());
    return outlastsCut ? Optional.empty() : choice.whyUnfit(peer.get()).map(why -> "it " + why);
  }

  private boolean isOutranked(OutgoingCopy present, Peer standby) {
    return choice.hasBetterThan(standby)
        || present.hasDuties != (choice.takesDuties(standby) && !duties.topics().isEmpty());
  }

  /**
   * Sends the standby a new term. By confirming it, the standby also promises not to take over
   * under the old one.
   */
  private void changeTerm(OutgoingCopy present, List<Member> witnesses) {
    Term term =
        new Term(
            ++lastNumber,
            present.number,
            peers.member(),
            present.standby,
            tenure().firstEpoch(),
            tenure().epoch(),
            witnesses);
    List<Term> binding = term.hasWitnesses() ? List.of(term) : List.of();
    JournalRecord note =
        ownership.change(
            tenure()
                .withTerms(Stream.concat(tenure().terms().stream(), binding.stream()).toList()));
    present.isChangingTerm = true;
    journal.sendTerm(
        note,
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
            ownership.save(
                tenure().withTerms(tenure().terms().stream().filter(binding::contains).toList()));
          }
        });
  }

  private void part(long partingForMicros) {
    List<Term> open = tenure().terms().stream().filter(term -> !isOver(term)).toList();
    if (!open.equals(tenure().terms()) && !resumption().isReclaiming()) {
      ownership.save(tenure().withTerms(open));
    }
    if (!open.isEmpty()) {
      askToPart(open, partingForMicros);
    } else if (tenure().isInDoubt()) {
      resumption().tryToResume();
    } else {
      endCopy(false);
      partingSince = null;
      dismissed.clear();
    }
  }

  /** See {@link Resumption#handInFirst}. */
  boolean handInFirst(Takeover takeover) {
    return resumption().handInFirst(takeover);
  }

  private boolean isOver(Term term) {
    return dismissed.contains(term.copy())
        || ballots.verdict(term).filter(Verdict.RELEASE::equals).isPresent()
        || ownership.takeovers().anyMatch(takeover -> takeover.copy() == term.copy());
  }

  private void askToPart(List<Term> open, long partingForMicros) {
    Term last = open.get(open.size() - 1);
    if (!tenure().isInDoubt() && partingForMicros >= PARTING_MICROS) {
      park("neither its standby, " + last.standby().name() + ", nor a majority has let it go on");
    }
    if (loop.nowMicros() - askedAt >= ASK_AGAIN_MICROS) {
      askedAt = loop.nowMicros();
      calls.ask(
          last.standby().name(),
          new CopyQueries.Dismiss(last.home(), last.standby(), last.copy()),
          Reply.of(
              promised -> {
                dismissed.add(last.copy());
                loop.later(this::step);
              },
              notYet -> {}));
      if (partingForMicros >= ASK_AGAIN_MICROS
          || !peers.isUp(last.standby())
          || (copy != null && copy.stream.isStalledFor(STALL_MICROS))) {
        open.forEach(term -> ballots.propose(term, Verdict.RELEASE));
      }
    }
  }

  /** Returns the standby or the successor that the home is waiting for, while it is in doubt. */
  Optional<Member> awaited() {
    return tenure().terms().stream()
        .filter(term -> !isOver(term))
        .map(Term::standby)
        .findFirst()
        .or(() -> ownership.pendingTakeover().map(Takeover::owner))
        .filter(other -> tenure().isInDoubt() && !resumption().isReclaiming());
  }

  /**
   * Stops waiting for a node that is gone for good, and returns whether the home was waiting.
   *
   * @param mayHaveTakenOver whether nobody vouches that it has not
   */
  boolean goOnWithout(String node, boolean mayHaveTakenOver) {
    List<Term> open =
        tenure().terms().stream()
            .filter(
                term ->
                    term.standby().name().equals(node)
                        && !peers.isUp(term.standby())
                        && !isOver(term))
            .toList();
    boolean tookOver =
        ownership
            .pendingTakeover()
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
      resumption().reclaim();
    }
    LOG.warn("Going on without the word of {}", node);
    open.forEach(term -> dismissed.add(term.copy()));
    partingSince = requireNonNullElse(partingSince, loop.nowMicros());
    loop.later(this::step);
    return true;
  }

  private void park(String reason) {
    if (tenure().isInDoubt()) {
      return;
    }
    LOG.warn("This node's unfinished jobs are parked: {}", reason);
    Tenure before = tenure();
    endCopy(true);
    ownership.save(tenure().parked(requireNonNull(home).keyAbove(journal.keyCeiling())));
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

  private Tenure tenure() {
    return ownership.tenure();
  }

  private Resumption resumption() {
    return requireNonNull(resumption, "it has not started");
  }

  private boolean needs(CopyQueries.NeedsCopy query) {
    if (!query.home().equals(peers.member()) || partingSince != null) {
      return true;
    }
    return (copy != null && copy.number == query.copy())
        || (query.isComplete() && wantsStandby && !isComplete());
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
            tenure().terms().stream().flatMap(term -> term.voters().stream()))
        .map(Member::name);
  }

  CopyStatus status() {
    if (tenure().isInDoubt()) {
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

  private boolean isStandbyUnresponsive() {
    return copy != null
        && journal.writesWait()
        && (partingSince != null
            || copy.stream.isStalledFor(UNRESPONSIVE_MICROS)
            || peers
                .named(copy.standby.name())
                .filter(peer -> peer.silentMicros() < 2 * UNRESPONSIVE_MICROS)
                .isEmpty());
  }

  private boolean isComplete() {
    return copy != null && copy.term != null && copy.stream.failure().isEmpty();
  }

  @Override
  public long epoch() {
    return wantsStandby ? tenure().epoch() : 0;
  }

  @Override
  public boolean owns(RunId run) {
    return owners.isOwner(peers.self().name(), run);
  }

  @Override
  public boolean isInDoubt() {
    return tenure().isInDoubt();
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
      return Optional.of(wantsStandby ? "it has no standby" : "its setting 'copies' is 1");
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
    if (heldSubmissions < MAX_HELD_SUBMISSIONS && isStandbyUnresponsive()) {
      // The job is held back until the standby answers or is dropped. Were it sent to a silent
      // standby now, it would be parked if this home then fell into doubt.
      heldSubmissions++;
      loop.after(
          HOLD_MICROS,
          () -> {
            heldSubmissions--;
            prepare(files, done);
          });
    } else if (files.isEmpty() || !journal.writesWait()) {
      done.run();
    } else {
      requests.copyFiles(files, done);
    }
  }

  private final class ResumptionHost implements Resumption.Host {
    @Override
    public void resumed() {
      partingSince = null;
      dismissed.clear();
    }

    @Override
    public void step() {
      Replication.this.step();
    }
  }
}
