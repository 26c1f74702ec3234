package dev.edgewise.node.model.copy;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.List;

/** The messages of MicroRaft that a group with fixed members and no snapshot sends. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "is")
public sealed interface RaftMessage {
  /** Returns Raft's term, which is not a {@link Term}. */
  int term();

  /** An entry of the log. */
  record Entry(long index, int term, Verdict verdict) {}

  @JsonTypeName("PreVote")
  record PreVote(int term, int lastLogTerm, long lastLogIndex) implements RaftMessage {}

  @JsonTypeName("PreVoted")
  record PreVoted(int term, boolean granted) implements RaftMessage {}

  @JsonTypeName("Vote")
  record Vote(int term, int lastLogTerm, long lastLogIndex, boolean sticky)
      implements RaftMessage {}

  @JsonTypeName("Voted")
  record Voted(int term, boolean granted) implements RaftMessage {}

  @JsonTypeName("Append")
  record Append(
      int term,
      int previousTerm,
      long previousIndex,
      long commitIndex,
      List<Entry> entries,
      long flowControl)
      implements RaftMessage {}

  @JsonTypeName("Appended")
  record Appended(int term, long lastLogIndex, long flowControl) implements RaftMessage {}

  @JsonTypeName("NotAppended")
  record NotAppended(int term, long expectedNextIndex, long flowControl) implements RaftMessage {}
}
