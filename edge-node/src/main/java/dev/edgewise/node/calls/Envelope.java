package dev.edgewise.node.calls;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.node.peers.Frame;
import dev.edgewise.node.protocol.BoardEntry;

/** One datagram between two nodes. */
public record Envelope(String from, String to, Body body) {
  /** What an envelope carries. */
  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "is")
  @JsonSubTypes({
    @JsonSubTypes.Type(Envelope.Framed.class),
    @JsonSubTypes.Type(Envelope.Posted.class),
    @JsonSubTypes.Type(Envelope.Call.class),
    @JsonSubTypes.Type(Envelope.Answer.class),
    @JsonSubTypes.Type(Envelope.Refusal.class)
  })
  public sealed interface Body {}

  /** Traffic of the scheduling protocol. */
  public record Framed(Frame frame) implements Body {}

  /**
   * The sender's board entry, for a node that does not share its board. It may ask for that node's.
   */
  public record Posted(BoardEntry entry, boolean subscribes) implements Body {}

  /** A question. Its number comes back with the answer. */
  public record Call(long number, Query<?> query) implements Body {}

  /** The answer to a call. */
  public record Answer(long number, JsonNode value) implements Body {}

  /** The refusal of a call. */
  public record Refusal(long number, int status, String detail) implements Body {}

  /** Stands in for a body that could not be decoded, with its tag and any number. Never sent. */
  public record Unreadable(String type, long number) implements Body {}
}
