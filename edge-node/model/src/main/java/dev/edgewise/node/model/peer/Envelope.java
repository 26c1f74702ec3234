package dev.edgewise.node.model.peer;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.node.model.node.BoardEntry;

/** One datagram between two nodes. The transport proves who sent it. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
@SuppressWarnings("ArrayRecordComponent") // Passed on once, never compared or changed.
public sealed interface Envelope
    permits SessionFrame, Envelope.Posted, Envelope.Call, Envelope.Answer, Envelope.Refusal {
  /**
   * The sender's board entry, for a node that does not share its board. It may ask for that node's.
   */
  @JsonTypeName("Posted")
  record Posted(BoardEntry entry, boolean subscribes) implements Envelope {}

  /** An encoded {@link Query} and its tag. The number comes back with the answer. */
  @JsonTypeName("Call")
  record Call(long number, String tag, byte[] query) implements Envelope {}

  @JsonTypeName("Answer")
  record Answer(long number, byte[] value) implements Envelope {}

  @JsonTypeName("Refusal")
  record Refusal(long number, int status, String detail) implements Envelope {}
}
