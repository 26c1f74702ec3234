package dev.edgewise.node.transport.tunnel;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonFormat;

/**
 * Whole TLS records of one tunnel. The other components only route them, and are not trusted.
 *
 * @param tunnel a random id, chosen by the end that opened it
 * @param heartbeats whether it is the pair's tunnel for heartbeats
 * @param first whether it opens the tunnel
 * @param records empty to say that the sender has no such tunnel, or has closed it
 */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
@SuppressWarnings("ArrayRecordComponent") // Passed on once, never compared or changed.
public record Segment(long tunnel, boolean heartbeats, boolean first, byte[] records) {
  public Segment {
    requireNonNull(records);
  }

  /** A way to one peer. It may lose, repeat or reorder segments, at the cost of a new handshake. */
  public interface Carrier {
    /** Returns false if it dropped the segment. An urgent one may overtake those that are not. */
    boolean send(Segment segment, boolean urgent);
  }

  static Segment reset(long tunnel, boolean heartbeats) {
    return new Segment(tunnel, heartbeats, false, new byte[0]);
  }

  boolean isReset() {
    return records.length == 0;
  }
}
