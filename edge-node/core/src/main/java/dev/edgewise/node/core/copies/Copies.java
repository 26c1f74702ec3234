package dev.edgewise.node.core.copies;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.drain.Handover;
import dev.edgewise.node.core.home.Home;
import dev.edgewise.node.core.home.Inheritance;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.peers.RunOwners;
import dev.edgewise.node.core.port.Belongings;
import dev.edgewise.node.core.port.Custody;
import dev.edgewise.node.core.port.Duties;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.schedule.ScheduleHandover;
import dev.edgewise.node.core.secret.Secrets;
import dev.edgewise.node.core.worker.Worker;
import dev.edgewise.node.model.copy.CopyQueries;
import dev.edgewise.node.model.journal.Recovered;
import dev.edgewise.node.model.node.CopyStatus;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.peer.Takeover;
import dev.edgewise.node.model.run.RunId;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Joins a node's parts as a home that has a standby, as a standby, and as a witness. On the loop.
 */
public final class Copies implements Belongings {
  private static final long STEP_MICROS = 200_000;
  private static final long DISMISSAL_MICROS = 1_500_000;

  /**
   * How a node keeps its jobs.
   *
   * @param copies 1 if it is to have no standby
   * @param takeOverAfter how long a standby waits, once its home is down
   * @param waitForRestart the same, for a home that said that it is stopping
   * @param heapBytes the most memory that a takeover may use
   */
  public record Settings(
      int copies, Duration takeOverAfter, Duration waitForRestart, long heapBytes) {}

  /** What they are built from. A node is trusted unless it has been revoked. */
  public record Parts(
      Settings settings,
      Loop loop,
      CopiedJournal journal,
      Peers peers,
      PeerCalls calls,
      RunOwners owners,
      JobFiles files,
      Secrets secrets,
      Duties duties,
      Supplier<Optional<String>> coordinator,
      Predicate<String> trusted) {}

  /**
   * The parts that are built on {@link #custody}.
   *
   * @param isUnjournalled holds for the keys of the jobs that are in memory only
   * @param mayHaveStarted holds for the runs that this node's worker can no longer hand back
   * @param reportAgain has all that this node holds of a home's runs reported to their owners
   */
  public record Work(
      Home home,
      Inheritance inheritance,
      Handover handover,
      ScheduleHandover schedules,
      Worker worker,
      LongPredicate isUnjournalled,
      Predicate<RunId> mayHaveStarted,
      Consumer<String> reportAgain) {}

  private final Parts parts;
  private final Peers peers;
  private final Ballots ballots;
  private final Replication replication;
  private final HeldCopies held;
  private final FinishedHandIn finished;
  private final Surveys surveys;
  private @Nullable Work work;
  private @Nullable Takeovers takeovers;
  private long steppedAt;

  public Copies(Parts parts) {
    this.parts = parts;
    peers = parts.peers();
    ballots = new Ballots(parts.loop(), parts.journal().disk(), peers, parts.calls());
    replication = new Replication(parts, ballots);
    held = new HeldCopies(parts);
    finished = new FinishedHandIn(parts, replication);
    surveys = new Surveys(peers, parts.calls(), held, parts.owners(), this::learn);
    parts.secrets().onPut(replication::copySecrets);
  }

  public Custody custody() {
    return replication;
  }

  public TakeoverOrders orders() {
    return new TakeoverOrders(peers, parts.calls(), surveys, parts.owners());
  }

  /** Takes up the journal, and has the home do so too. Call it before any session starts. */
  public void start(Recovered recovered, Work built) {
    work = built;
    takeovers =
        new Takeovers(
            parts,
            held,
            ballots,
            replication,
            surveys,
            new Succession.Parts(
                parts.loop(),
                peers,
                parts.journal(),
                parts.owners(),
                parts.duties(),
                parts.secrets(),
                parts.settings().heapBytes(),
                built.inheritance(),
                built.schedules(),
                replication::handInFirst,
                this::tookOver));
    ballots.recover(recovered.notes(), this::step);
    held.recover(recovered.notes());
    finished.recover(recovered.notes());
    replication.start(
        recovered, new ParkedHome(parts, built, finished, this::announce), built.mayHaveStarted());
  }

  /** Call it many times a second. */
  public void tick() {
    if (parts.loop().nowMicros() - steppedAt >= STEP_MICROS) {
      steppedAt = parts.loop().nowMicros();
      ballots.tick();
      held.tick();
      finished.tick();
      step();
    }
  }

  private void step() {
    replication.step();
    requireNonNull(takeovers).step();
  }

  /** Call it before anything else is sent in the session. */
  public void sessionStarted(String node) {
    if (!parts.owners().own().isEmpty()) {
      announceTo(node);
    }
  }

  /** Takes another node's word of what it owns. */
  public void receive(String from, PeerMessage.Owns message) {
    learn(message.takeovers());
    Stream.concat(
            Stream.of(from), message.takeovers().stream().map(takeover -> takeover.home().name()))
        .distinct()
        .forEach(requireNonNull(work).reportAgain());
  }

  private void learn(List<Takeover> heard) {
    List<Takeover> news = heard.stream().filter(parts.owners()::learn).toList();
    if (!news.isEmpty()) {
      replication.step();
      requireNonNull(work).home().ownersChanged();
    }
  }

  private void tookOver(List<Takeover> own) {
    learn(own);
    announce();
    parts.loop().later(requireNonNull(work).handover()::resume);
  }

  private void announce() {
    peers.profilesUp().map(NodeProfile::name).forEach(this::announceTo);
    announceTo(peers.self().name());
  }

  private void announceTo(String node) {
    PeerMessage.Owns message = new PeerMessage.Owns(parts.owners().own());
    if (peers.isOlderThan(CopyQueries.PROTOCOL, node)) {
      return;
    }
    if (node.equals(peers.self().name())) {
      receive(node, message);
    } else {
      peers.send(node, message);
    }
  }

  /**
   * Has the standby wait for this node's return, and gives the homes that it stands by for time to
   * move on.
   */
  public void stop(Runnable done) {
    long untilMicros = parts.loop().nowMicros() + DISMISSAL_MICROS;
    replication.stop(() -> awaitDismissals(untilMicros, done));
  }

  private void awaitDismissals(long untilMicros, Runnable done) {
    if (parts.loop().nowMicros() >= untilMicros
        || held.all().stream().noneMatch(copy -> isBinding(copy) && peers.isUp(copy.home()))) {
      done.run();
    } else {
      parts.loop().after(STEP_MICROS / 10, () -> awaitDismissals(untilMicros, done));
    }
  }

  private static boolean isBinding(HeldCopy copy) {
    return copy.isComplete()
        && copy.state() != HeldCopy.State.OUTDATED
        && copy.term().hasWitnesses();
  }

  @Override
  public int protocol() {
    return 0;
  }

  /**
   * A copy is not handed on, as its home makes a new one. But it may be all that is left of a home.
   */
  @Override
  public void handTo(@Nullable String heir, Reply<Boolean> done) {
    held.all().stream()
        .filter(copy -> isBinding(copy) || (copy.isComplete() && !peers.isUp(copy.home())))
        .map(copy -> copy.home().name())
        .findFirst()
        .ifPresentOrElse(
            home ->
                done.refuse(
                    new EdgewiseException(
                        503,
                        "it holds a copy of the jobs of %s, which has yet to let it go; if that node is dead, run 'edgewise takeover %s'"
                            .formatted(home, home))),
            () -> done.ok(true));
  }

  /** Returns the nodes that this one must stay in touch with. */
  public Stream<String> partners() {
    return Stream.concat(
        replication.partners(), held.all().stream().map(copy -> copy.home().name()));
  }

  /** Returns the digests of the files that the unfinished jobs of its copies read. */
  public Stream<String> objectsInUse() {
    return held.all().stream().flatMap(HeldCopy::objectsInUse);
  }

  public CopyStatus status() {
    CopyStatus own = replication.status();
    return own.note() != null
        ? own
        : new CopyStatus(
            own.copies(),
            own.standby(),
            held.all().stream().flatMap(copy -> noteOn(copy).stream()).findFirst().orElse(null));
  }

  private Optional<String> noteOn(HeldCopy copy) {
    String home = copy.home().name();
    if (copy.state() == HeldCopy.State.TAKING) {
      return Optional.of(
          "is taking over " + home + (copy.obstacle == null ? "" : ", but " + copy.obstacle));
    }
    boolean overdue =
        parts.loop().nowMicros() - copy.homeSeenAt
            > 2 * Durations.toMicros(parts.settings().takeOverAfter());
    return copy.isComplete() && overdue
        ? Optional.of(
            "holds a copy of the jobs of %s; if that node is dead, run 'edgewise takeover %s'"
                .formatted(home, home))
        : Optional.empty();
  }
}
