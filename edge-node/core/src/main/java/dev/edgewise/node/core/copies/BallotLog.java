package dev.edgewise.node.core.copies;

import dev.edgewise.node.model.copy.RaftMessage;
import dev.edgewise.node.model.copy.Term;
import dev.edgewise.node.model.copy.Verdict;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.peer.Member;
import io.microraft.RaftEndpoint;
import io.microraft.model.RaftModelFactory;
import io.microraft.model.log.LogEntry;
import io.microraft.model.log.RaftGroupMembersView;
import io.microraft.model.log.SnapshotChunk;
import io.microraft.model.persistence.RaftEndpointPersistentState;
import io.microraft.model.persistence.RaftTermPersistentState;
import io.microraft.persistence.RaftStore;
import io.microraft.persistence.RestoredRaftState;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one voter must remember of a ballot. MicroRaft takes its store to be synchronous, and no
 * loop may block. So this keeps the state in memory, and its ballot journals that before it lets
 * any message out.
 */
final class BallotLog implements RaftStore {
  static final Topic<Saved> TOPIC = new Topic<>("ballot", Saved.class);

  /** The note. Once there is a verdict, the rest no longer matters. */
  record Saved(
      Term term,
      int raftTerm,
      @Nullable Member votedFor,
      List<RaftMessage.Entry> entries,
      @Nullable Verdict verdict) {
    static Saved empty(Term term) {
      return new Saved(term, 0, null, List.of(), null);
    }

    static String nameOf(Term term) {
      return term.home().origin() + "/" + term.number();
    }
  }

  private Saved state;

  BallotLog(Saved state) {
    this.state = state;
  }

  Saved state() {
    return state;
  }

  RestoredRaftState restore(Member self) {
    List<RaftEndpoint> voters =
        state.term().voters().stream().<RaftEndpoint>map(RaftMessages.Endpoint::new).toList();
    RaftModelFactory model = RaftMessages.MODEL;
    return new RestoredRaftState(
        model
            .createRaftEndpointPersistentStateBuilder()
            .setLocalEndpoint(new RaftMessages.Endpoint(self))
            .setVoting(true)
            .build(),
        model
            .createRaftGroupMembersViewBuilder()
            .setLogIndex(0)
            .setMembers(voters)
            .setVotingMembers(voters)
            .build(),
        model
            .createRaftTermPersistentStateBuilder()
            .setTerm(state.raftTerm())
            .setVotedFor(
                state.votedFor() == null ? null : new RaftMessages.Endpoint(state.votedFor()))
            .build(),
        null,
        state.entries().stream().map(RaftMessages::fromWire).toList());
  }

  @Override
  public void persistAndFlushTerm(RaftTermPersistentState term) {
    Member votedFor =
        term.getVotedFor() instanceof RaftMessages.Endpoint voter ? voter.member() : null;
    state = new Saved(state.term(), term.getTerm(), votedFor, state.entries(), null);
  }

  @Override
  public void persistLogEntries(List<LogEntry> entries) {
    setEntries(Stream.concat(state.entries().stream(), entries.stream().map(RaftMessages::toWire)));
  }

  @Override
  public void truncateLogEntriesFrom(long index) {
    setEntries(state.entries().stream().filter(entry -> entry.index() < index));
  }

  private void setEntries(Stream<RaftMessage.Entry> entries) {
    state = new Saved(state.term(), state.raftTerm(), state.votedFor(), entries.toList(), null);
  }

  // The term names the voters.

  @Override
  public void persistAndFlushLocalEndpoint(RaftEndpointPersistentState endpoint) {}

  @Override
  public void persistAndFlushInitialGroupMembers(RaftGroupMembersView members) {}

  @Override
  public void flush() {}

  // A ballot is over at its first commit, long before a snapshot.

  @Override
  public void persistSnapshotChunk(SnapshotChunk chunk) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void truncateLogEntriesUntil(long index) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void deleteSnapshotChunks(long index, int count) {
    throw new UnsupportedOperationException();
  }
}
