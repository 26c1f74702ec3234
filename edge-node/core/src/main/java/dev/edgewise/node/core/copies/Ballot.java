package dev.edgewise.node.core.copies;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.copy.RaftMessage;
import dev.edgewise.node.model.copy.Term;
import dev.edgewise.node.model.copy.Verdict;
import dev.edgewise.node.model.peer.Member;
import io.microraft.RaftConfig;
import io.microraft.RaftEndpoint;
import io.microraft.RaftNode;
import io.microraft.executor.RaftNodeExecutor;
import io.microraft.statemachine.StateMachine;
import io.microraft.transport.Transport;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One voter's part in ending a {@link Term}: a MicroRaft node on the loop. The first entry that the
 * group commits is the verdict.
 */
final class Ballot implements Transport, RaftNodeExecutor, StateMachine {
  /* Each term has a group of its own, which its home has fixed, and which runs only when home and
   * standby cannot settle the matter between them. So no group is ever bootstrapped or changes its
   * members, and a healthy site sends no Raft message at all. */

  private static final long ELECTION_MILLIS = 600;

  /** MicroRaft adds only 100 ms of noise, which a slow link would swallow. */
  private static final long ELECTION_MILLIS_PER_RANK = 450;

  private static final long LEADER_SILENCE_SECONDS = 3;
  private static final int MAX_ENTRIES = 1_000;

  /** The steps that need the disk or the network. */
  interface Host {
    /** Sends the message once the state is durable. */
    void send(BallotLog.Saved state, Member to, RaftMessage message);

    void decided(Term term, Verdict verdict);
  }

  private final Term term;
  private final Loop loop;
  private final Host host;
  private final BallotLog log;
  private final RaftNode node;
  private @Nullable Verdict proposal;
  private long usedAt;
  private boolean closed;

  Ballot(BallotLog.Saved state, Member self, Loop loop, Host host) {
    this.term = state.term();
    this.loop = loop;
    this.host = host;
    log = new BallotLog(state);
    node =
        RaftNode.newBuilder()
            .setGroupId(term.number())
            .setRestoredState(log.restore(self))
            .setConfig(
                RaftConfig.newBuilder()
                    .setLeaderElectionTimeoutMillis(
                        ELECTION_MILLIS + ELECTION_MILLIS_PER_RANK * term.voters().indexOf(self))
                    .setLeaderHeartbeatPeriodSecs(1)
                    .setLeaderHeartbeatTimeoutSecs(LEADER_SILENCE_SECONDS)
                    .setCommitCountToTakeSnapshot(MAX_ENTRIES)
                    .setMaxPendingLogEntryCount(MAX_ENTRIES)
                    .build())
            .setExecutor(this)
            .setTransport(this)
            .setStateMachine(this)
            .setStore(log)
            .setRandom(new Random(self.origin() + loop.nowMicros()))
            .setClock(monotonic(loop).withZone(ZoneOffset.UTC))
            .build();
    var unused = node.start();
  }

  // Raft takes a time near zero to mean that it has only just heard from a leader.
  private static InstantSource monotonic(Loop loop) {
    return () ->
        Instant.ofEpochSecond(LEADER_SILENCE_SECONDS).plus(Durations.ofMicros(loop.nowMicros()));
  }

  void propose(Verdict verdict) {
    proposal = verdict;
    usedAt = loop.nowMicros();
  }

  void receive(Member from, RaftMessage message) {
    usedAt = loop.nowMicros();
    node.handle(RaftMessages.fromWire(term.number(), new RaftMessages.Endpoint(from), message));
  }

  /**
   * Returns the state to start again from, if the message shows that this voter is terms behind.
   * MicroRaft learns no term from a refused pre-vote, so a voter with the longer log and one with
   * the higher term would refuse each other for good.
   */
  Optional<BallotLog.Saved> caughtUpWith(RaftMessage message) {
    BallotLog.Saved state = log.state();
    return message instanceof RaftMessage.PreVoted answer
            && !answer.granted()
            && answer.term() > state.raftTerm() + 1
        ? Optional.of(new BallotLog.Saved(term, answer.term(), null, state.entries(), null))
        : Optional.empty();
  }

  long idleMicros() {
    return loop.nowMicros() - usedAt;
  }

  void close() {
    closed = true;
  }

  @Override
  public void send(RaftEndpoint target, io.microraft.model.message.RaftMessage message) {
    // A voter with nothing to propose does not stand for election.
    RaftMessages.toWire(message)
        .filter(
            sent ->
                !closed
                    && (getNewTermOperation() != null || !(sent instanceof RaftMessage.PreVote)))
        .ifPresent(sent -> host.send(log.state(), ((RaftMessages.Endpoint) target).member(), sent));
  }

  @Override
  public boolean isReachable(RaftEndpoint endpoint) {
    return true;
  }

  @Override
  public void execute(Runnable task) {
    loop.later(unlessClosed(task));
  }

  @Override
  public void submit(Runnable task) {
    execute(task);
  }

  @Override
  public void schedule(Runnable task, long delay, TimeUnit unit) {
    loop.after(unit.toMicros(delay), unlessClosed(task));
  }

  private Runnable unlessClosed(Runnable task) {
    return () -> {
      if (!closed) {
        task.run();
      }
    };
  }

  /** A new leader appends this, which also commits what an earlier one left. */
  @Override
  public @Nullable Verdict getNewTermOperation() {
    return log.state().entries().isEmpty() ? proposal : log.state().entries().get(0).verdict();
  }

  @Override
  public Object runOperation(long index, Object operation) {
    if (index == 1) {
      host.decided(term, (Verdict) operation);
    }
    return operation;
  }

  @Override
  public void takeSnapshot(long index, Consumer<Object> chunks) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void installSnapshot(long index, List<Object> chunks) {
    throw new UnsupportedOperationException();
  }
}
