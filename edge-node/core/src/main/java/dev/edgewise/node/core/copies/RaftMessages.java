package dev.edgewise.node.core.copies;

import dev.edgewise.node.model.copy.RaftMessage;
import dev.edgewise.node.model.copy.Verdict;
import dev.edgewise.node.model.peer.Member;
import io.microraft.RaftEndpoint;
import io.microraft.model.RaftModelFactory;
import io.microraft.model.impl.DefaultRaftModelFactory;
import io.microraft.model.log.LogEntry;
import io.microraft.model.message.AppendEntriesFailureResponse;
import io.microraft.model.message.AppendEntriesRequest;
import io.microraft.model.message.AppendEntriesSuccessResponse;
import io.microraft.model.message.PreVoteRequest;
import io.microraft.model.message.PreVoteResponse;
import io.microraft.model.message.VoteRequest;
import io.microraft.model.message.VoteResponse;
import java.util.Optional;

/** Translates between MicroRaft's messages and those that nodes send. */
final class RaftMessages {
  static final RaftModelFactory MODEL = new DefaultRaftModelFactory();

  /** A voter, as MicroRaft knows it. */
  record Endpoint(Member member) implements RaftEndpoint {
    @Override
    public Object getId() {
      return member.name();
    }
  }

  private RaftMessages() {}

  /**
   * Returns nothing for a message about snapshots or a change of leader, which a ballot never
   * needs.
   */
  static Optional<RaftMessage> toWire(io.microraft.model.message.RaftMessage message) {
    int term = message.getTerm();
    if (message instanceof PreVoteRequest request) {
      return Optional.of(
          new RaftMessage.PreVote(term, request.getLastLogTerm(), request.getLastLogIndex()));
    } else if (message instanceof PreVoteResponse response) {
      return Optional.of(new RaftMessage.PreVoted(term, response.isGranted()));
    } else if (message instanceof VoteRequest request) {
      return Optional.of(
          new RaftMessage.Vote(
              term, request.getLastLogTerm(), request.getLastLogIndex(), request.isSticky()));
    } else if (message instanceof VoteResponse response) {
      return Optional.of(new RaftMessage.Voted(term, response.isGranted()));
    } else if (message instanceof AppendEntriesRequest request) {
      return Optional.of(
          new RaftMessage.Append(
              term,
              request.getPreviousLogTerm(),
              request.getPreviousLogIndex(),
              request.getCommitIndex(),
              request.getLogEntries().stream().map(RaftMessages::toWire).toList(),
              request.getFlowControlSequenceNumber()));
    } else if (message instanceof AppendEntriesSuccessResponse response) {
      return Optional.of(
          new RaftMessage.Appended(
              term, response.getLastLogIndex(), response.getFlowControlSequenceNumber()));
    } else if (message instanceof AppendEntriesFailureResponse response) {
      return Optional.of(
          new RaftMessage.NotAppended(
              term, response.getExpectedNextIndex(), response.getFlowControlSequenceNumber()));
    }
    return Optional.empty();
  }

  static RaftMessage.Entry toWire(LogEntry entry) {
    return new RaftMessage.Entry(entry.getIndex(), entry.getTerm(), (Verdict) entry.getOperation());
  }

  static LogEntry fromWire(RaftMessage.Entry entry) {
    return MODEL
        .createLogEntryBuilder()
        .setIndex(entry.index())
        .setTerm(entry.term())
        .setOperation(entry.verdict())
        .build();
  }

  static io.microraft.model.message.RaftMessage fromWire(
      Object group, Endpoint sender, RaftMessage message) {
    int term = message.term();
    if (message instanceof RaftMessage.PreVote request) {
      return MODEL
          .createPreVoteRequestBuilder()
          .setGroupId(group)
          .setSender(sender)
          .setTerm(term)
          .setLastLogTerm(request.lastLogTerm())
          .setLastLogIndex(request.lastLogIndex())
          .build();
    } else if (message instanceof RaftMessage.PreVoted response) {
      return MODEL
          .createPreVoteResponseBuilder()
          .setGroupId(group)
          .setSender(sender)
          .setTerm(term)
          .setGranted(response.granted())
          .build();
    } else if (message instanceof RaftMessage.Vote request) {
      return MODEL
          .createVoteRequestBuilder()
          .setGroupId(group)
          .setSender(sender)
          .setTerm(term)
          .setLastLogTerm(request.lastLogTerm())
          .setLastLogIndex(request.lastLogIndex())
          .setSticky(request.sticky())
          .build();
    } else if (message instanceof RaftMessage.Voted response) {
      return MODEL
          .createVoteResponseBuilder()
          .setGroupId(group)
          .setSender(sender)
          .setTerm(term)
          .setGranted(response.granted())
          .build();
    } else if (message instanceof RaftMessage.Append request) {
      return MODEL
          .createAppendEntriesRequestBuilder()
          .setGroupId(group)
          .setSender(sender)
          .setTerm(term)
          .setPreviousLogTerm(request.previousTerm())
          .setPreviousLogIndex(request.previousIndex())
          .setCommitIndex(request.commitIndex())
          .setLogEntries(request.entries().stream().map(RaftMessages::fromWire).toList())
          .setFlowControlSequenceNumber(request.flowControl())
          .build();
    } else if (message instanceof RaftMessage.Appended response) {
      return MODEL
          .createAppendEntriesSuccessResponseBuilder()
          .setGroupId(group)
          .setSender(sender)
          .setTerm(term)
          .setLastLogIndex(response.lastLogIndex())
          .setFlowControlSequenceNumber(response.flowControl())
          .build();
    }
    RaftMessage.NotAppended response = (RaftMessage.NotAppended) message;
    return MODEL
        .createAppendEntriesFailureResponseBuilder()
        .setGroupId(group)
        .setSender(sender)
        .setTerm(term)
        .setExpectedNextIndex(response.expectedNextIndex())
        .setFlowControlSequenceNumber(response.flowControl())
        .build();
  }
}
