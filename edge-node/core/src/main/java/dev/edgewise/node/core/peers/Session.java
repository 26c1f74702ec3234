package dev.edgewise.node.core.peers;

import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Network;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.node.Protocol;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.peer.SessionFrame;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;

/** Turns a {@link Network} into a {@link Post} toward one peer, and watches that peer's health. */
final class Session {
  /*
   * Each end has an epoch, which rises when it restarts or gives up on the other. A session is one
   * pair of epochs: frames of any other pair carry nothing, so a message can never outlive its
   * session. Within one, messages are numbered and resent from the first unacknowledged. Frames
   * say hello until the session is up, and it comes up only if the two protocols work together.
   *
   * The peer counts as alive only while it echoes our recent timestamps. That proves both
   * directions at once, so a link that works one way only is down at both ends.
   */

  static final long SILENCE_MICROS = 5_000_000;
  private static final long HEARTBEAT_MICROS = 500_000;
  private static final long RESEND_MICROS = 500_000;
  private static final long RESEND_MICROS_PER_BYTE = 4;
  private static final int MAX_RESEND_DOUBLINGS = 4;

  private static final long MICROS_PER_MICRO_OF_DRIFT = 1_000;
  private static final long ACKNOWLEDGE_AFTER_BYTES = 128 << 10;

  private final NodeProfile self;
  private final String peer;
  private final String peerStore;
  private final Loop loop;
  private final Network network;
  private final Peers.Listener listener;
  private final LongSupplier epochs;
  private final RoundTrips roundTrips = new RoundTrips();

  private long epoch;
  private long peerEpoch;

  private boolean up;
  private Protocol peerProtocol;
  private SendWindow window = new SendWindow();
  private long received;
  private long unacknowledgedBytes;
  private long peerSentAt;
  private long peerSentAtSeenAt;
  private long clockOffset;
  private long provenAt;
  private long heartbeatAt;
  private long waitingSince;
  private int resends;
  private boolean flushDue;
  private boolean owesFrame;

  Session(
      NodeProfile self,
      NodeProfile peer,
      Loop loop,
      Network network,
      Peers.Listener listener,
      LongSupplier epochs) {
    this.self = self;
    this.peer = peer.name();
    this.peerStore = peer.store();
    this.peerProtocol = peer.protocol();
    this.loop = loop;
    this.network = network;
    this.listener = listener;
    this.epochs = epochs;
    this.epoch = epochs.getAsLong();
    answerSoon();
  }

  /** Returns what the peer said when this session began, or else on the board. */
  Protocol peerProtocol() {
    return peerProtocol;
  }

  boolean isUp() {
    return up;
  }

  long silentMicros() {
    return loop.nowMicros() - provenAt;
  }

  Optional<Outlook> roundTrip() {
    return roundTrips.read(loop.nowMicros());
  }

  /** Returns the forecast's mean, or zero before the first measurement. */
  long roundTripMicros() {
    return Math.round(roundTrip().map(Outlook::mean).orElse(0.0));
  }

  /** Turns a time of the peer's monotonic clock into one of this node's. */
  long ownTime(long theirMicros) {
    return theirMicros + clockOffset - roundTripMicros() / 2;
  }

  void send(PeerMessage message) {
    if (up) {
      window.add(message);
      flushSoon();
    }
  }

  void receive(SessionFrame frame) {
    long now = loop.nowMicros();
    if (frame.fromEpoch() < peerEpoch || (frame.fromEpoch() > peerEpoch && !beginEpoch(frame))) {
      return;
    }
    if (frame.sentAt() > peerSentAt) {
      // The quickest frame tells most, as long as the two clocks have not drifted since.
      long drifted = clockOffset + (now - peerSentAtSeenAt) / MICROS_PER_MICRO_OF_DRIFT;
      clockOffset = Math.min(now - frame.sentAt(), peerSentAt == 0 ? Long.MAX_VALUE : drifted);
      peerSentAt = frame.sentAt();
      peerSentAtSeenAt = now;
    }
    if (frame.toEpoch() != epoch) {
      answerSoon();
    } else if (up
        || (now - frame.echo() < SILENCE_MICROS
            && peerProtocol.objection(self.protocol()).isEmpty())) {
      noteProof(frame, now);
      deliver(frame, now);
    }
  }

  /** Returns false unless the frame introduces the journal that the board showed. */
  private boolean beginEpoch(SessionFrame frame) {
    SessionFrame.Hello hello = frame.hello();
    if (hello == null) {
      // The peer is still in an older session. Our new epoch ends that, and it says hello again.
      answerSoon();
      return false;
    }
    if (!hello.store().equals(peerStore)) {
      return false;
    }
    peerProtocol = hello.protocol();
    peerEpoch = frame.fromEpoch();
    peerSentAt = 0;
    end();
    return true;
  }

  void tick() {
    long now = loop.nowMicros();
    if (up && now - provenAt >= SILENCE_MICROS) {
      epoch = epochs.getAsLong();
      end();
    }
    if (window.bytesInFlight() > 0 && now - waitingSince >= resendAfterMicros()) {
      resends++;
      window.rewind();
      flushSoon();
    }
    // Heartbeats go even beside other frames, since only empty ones pass a slow link's queue.
    if (unacknowledgedBytes > 0 || now >= heartbeatAt) {
      heartbeatAt = now + HEARTBEAT_MICROS;
      answerSoon();
    }
  }

  private void noteProof(SessionFrame frame, long now) {
    if (frame.echo() > provenAt) {
      provenAt = frame.echo();
      roundTrips.observe(now, Math.max(0, now - frame.echo() - frame.echoHeldMicros()));
    }
    if (!up) {
      up = true;
      answerSoon();
      listener.sessionStarted(peer, peerStore);
    }
  }

  private void deliver(SessionFrame frame, long now) {
    if (window.acknowledge(frame.acknowledged())) {
      waitingSince = now;
      resends = 0;
      flushSoon();
    }
    long sequence = frame.firstSequence();
    for (PeerMessage message : frame.messages()) {
      unacknowledgedBytes += message.approximateBytes();
      if (sequence++ == received) {
        received++;
        listener.received(peer, message);
      }
    }
    if (unacknowledgedBytes >= ACKNOWLEDGE_AFTER_BYTES) {
      answerSoon();
    }
  }

  /** Drops what is in flight, and tells the listener if the session was up. */
  void end() {
    window = new SendWindow();
    received = 0;
    resends = 0;
    answerSoon();
    if (up) {
      up = false;
      listener.sessionEnded(peer);
    }
  }

  private void answerSoon() {
    owesFrame = true;
    flushSoon();
  }

  // Deferred, so that the messages of one turn of the loop share a frame.
  private void flushSoon() {
    if (!flushDue) {
      flushDue = true;
      loop.later(this::flush);
    }
  }

  private void flush() {
    flushDue = false;
    if (owesFrame) {
      owesFrame = false;
      transmit(window.nextSequence(), List.of());
    }
    while (window.canSend()) {
      if (window.bytesInFlight() == 0) {
        waitingSince = loop.nowMicros();
      }
      transmit(window.nextSequence(), window.take());
    }
  }

  private void transmit(long firstSequence, List<PeerMessage> messages) {
    long now = loop.nowMicros();
    unacknowledgedBytes = 0;
    network.send(
        peer,
        new SessionFrame(
            messages,
            epoch,
            peerEpoch,
            firstSequence,
            received,
            now,
            peerSentAt,
            now - peerSentAtSeenAt,
            up ? null : new SessionFrame.Hello(self.store(), self.protocol())));
  }

  // Longer for more bytes and after each try, or resending would choke a link that is only slow.
  private long resendAfterMicros() {
    return (RESEND_MICROS + 2 * roundTripMicros() + RESEND_MICROS_PER_BYTE * window.bytesInFlight())
        << Math.min(resends, MAX_RESEND_DOUBLINGS);
  }
}
