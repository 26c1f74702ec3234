package dev.edgewise.node.core.peers;

import dev.edgewise.node.model.peer.PeerMessage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The messages that a peer has not acknowledged, of which a bounded part is in flight. */
final class SendWindow {
  private static final long MAX_BYTES_IN_FLIGHT = 2 << 20;
  private static final long MAX_FRAME_BYTES = 256 << 10;

  // Bounded by the queue limits: a few messages for each run, and a session that stalls is reset.
  private final Deque<PeerMessage> unsent = new ArrayDeque<>();
  private final Deque<PeerMessage> inFlight = new ArrayDeque<>();
  private long bytesInFlight;
  private long acknowledged;

  void add(PeerMessage message) {
    unsent.add(message);
  }

  long nextSequence() {
    return acknowledged + inFlight.size();
  }

  long bytesInFlight() {
    return bytesInFlight;
  }

  boolean canSend() {
    return !unsent.isEmpty() && bytesInFlight < MAX_BYTES_IN_FLIGHT;
  }

  /** Takes the messages for one frame. */
  List<PeerMessage> take() {
    List<PeerMessage> batch = new ArrayList<>();
    long before = bytesInFlight;
    while (canSend() && bytesInFlight - before < MAX_FRAME_BYTES) {
      PeerMessage message = unsent.remove();
      inFlight.add(message);
      bytesInFlight += message.approximateBytes();
      batch.add(message);
    }
    return batch;
  }

  /** Returns whether the count is news. It may cover messages that were put back for resending. */
  boolean acknowledge(long count) {
    boolean news = count > acknowledged;
    for (; acknowledged < count; acknowledged++) {
      if (inFlight.isEmpty()) {
        unsent.remove();
      } else {
        bytesInFlight -= inFlight.remove().approximateBytes();
      }
    }
    return news;
  }

  /** Puts everything in flight back, to be sent again. */
  void rewind() {
    while (!inFlight.isEmpty()) {
      unsent.addFirst(inFlight.removeLast());
    }
    bytesInFlight = 0;
  }
}
