package dev.edgewise.node.transport.tunnel;

import io.vertx.core.buffer.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One mutual-TLS session with one peer. Each message travels as one {@link Segment}. */
final class Tunnel {
  private static final Logger LOG = LoggerFactory.getLogger(Tunnel.class);

  /**
   * Its ALPN name, so that a relay cannot connect it to a link, which has the same certificates.
   */
  private static final String PROTOCOL = "edgewise-tunnel";

  private static final long HANDSHAKE_MICROS = 3_000_000;
  private static final long REOPEN_MICROS = 1_000_000;
  private static final long IDLE_MICROS = 60_000_000;
  private static final int MAX_QUEUED_BYTES = 8 << 20;

  private final Tunnels.Shared shared;
  private final Tunnels.Slot slot;
  private final long id;
  private final long openedAtMicros;
  private final SSLEngine engine;
  private final Consumer<byte[]> receiver;
  private final Deque<ByteBuffer> inbox = new ArrayDeque<>();
  private final Deque<ByteBuffer> outbox = new ArrayDeque<>();
  private Buffer decrypted = Buffer.buffer();
  private Segment.Carrier carrier;
  private long inboxBytes;
  private long outboxBytes;
  private long usedAtMicros;
  private boolean first;
  private boolean established;
  private boolean closed;
  private boolean onWorker;
  private boolean advancing;

  Tunnel(
      Tunnels.Shared shared,
      Tunnels.Slot slot,
      long id,
      Segment.Carrier carrier,
      Consumer<byte[]> receiver) {
    this.shared = shared;
    this.slot = slot;
    this.id = id;
    this.carrier = carrier;
    this.receiver = receiver;
    this.openedAtMicros = shared.loop().nowMicros();
    this.first = slot.outgoing();
    // With no host name, it never resumes a session: each handshake shows both certificates.
    this.engine = shared.tls().createSSLEngine();
    engine.setUseClientMode(slot.outgoing());
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setProtocols(new String[] {shared.tls().getProtocol()});
    parameters.setApplicationProtocols(new String[] {PROTOCOL});
    parameters.setNeedClientAuth(true);
    engine.setSSLParameters(parameters);
  }

  void start() {
    runOnWorker(
        () -> {
          try {
            engine.beginHandshake();
          } catch (SSLException e) {
            throw new IllegalStateException("cannot begin a TLS handshake", e);
          }
        });
  }

  long id() {
    return id;
  }

  long openedAtMicros() {
    return openedAtMicros;
  }

  boolean isOnWorker() {
    return onWorker;
  }

  /** A tunnel stops being used after half the idle time, well before the other end may drop it. */
  boolean isUsable() {
    return established && !closed && shared.loop().nowMicros() - usedAtMicros < IDLE_MICROS / 2;
  }

  /**
   * Returns true while its handshake may still succeed, and for a short back-off after it has
   * failed.
   */
  boolean delaysNextHandshake() {
    return onWorker
        || shared.loop().nowMicros() - openedAtMicros < (closed ? REOPEN_MICROS : HANDSHAKE_MICROS);
  }

  boolean isExpired() {
    return (established && !closed)
        ? shared.loop().nowMicros() - usedAtMicros > IDLE_MICROS
        : !delaysNextHandshake();
  }

  void send(byte[] message, Segment.Carrier route) {
    if (!closed && outboxBytes < MAX_QUEUED_BYTES) {
      // The length goes first, or a relay could cut a message short between two TLS records.
      ByteBuffer framed = ByteBuffer.allocate(Integer.BYTES + message.length);
      outbox.add(framed.putInt(message.length).put(message).flip());
      outboxBytes += framed.capacity();
      use(route);
    }
  }

  void receive(Segment segment, Segment.Carrier back) {
    if (segment.isReset()) {
      closed = true;
    } else if (closed) {
      back.send(Segment.reset(id, slot.heartbeats()), true);
    } else if (inboxBytes < MAX_QUEUED_BYTES) {
      inbox.add(ByteBuffer.wrap(segment.records()));
      inboxBytes += segment.records().length;
      use(back);
    }
  }

  private void use(Segment.Carrier route) {
    carrier = route;
    usedAtMicros = shared.loop().nowMicros();
    advance();
  }

  private void advance() {
    if (advancing) {
      return; // The receiver is sending its answer, which the loop below will find.
    }
    advancing = true;
    try {
      while (!closed && !onWorker) {
        HandshakeStatus status = engine.getHandshakeStatus();
        if (status == HandshakeStatus.NEED_TASK) {
          runOnWorker(engine.getDelegatedTask());
        } else if (status == HandshakeStatus.NEED_WRAP) {
          encrypt(ByteBuffer.allocate(0));
        } else if (status == HandshakeStatus.NOT_HANDSHAKING && !established) {
          checkPeer();
        } else if (!inbox.isEmpty()) {
          decryptRecord();
        } else if (established && !outbox.isEmpty()) {
          outboxBytes -= outbox.element().capacity();
          encrypt(outbox.remove());
        } else {
          break;
        }
      }
    } catch (SSLException e) {
      fail(e);
    } finally {
      advancing = false;
    }
  }

  private void runOnWorker(Runnable task) {
    onWorker = true;
    shared
        .workers()
        .apply(task)
        .andThen(done -> onWorker = false)
        .onComplete(done -> advance(), this::fail);
  }

  private void checkPeer() throws SSLException {
    if (!engine.getSession().getPeerCertificates()[0].getPublicKey().equals(slot.key())
        || !PROTOCOL.equals(engine.getApplicationProtocol())) {
      throw new SSLException("the other end is not a tunnel of " + slot.peer());
    }
    established = true;
  }

  private void encrypt(ByteBuffer plain) throws SSLException {
    Buffer records = Buffer.buffer(plain.remaining());
    do {
      collect(engine.wrap(plain, shared.buffer().clear()), records);
    } while (plain.hasRemaining() || engine.getHandshakeStatus() == HandshakeStatus.NEED_WRAP);
    Segment segment = new Segment(id, slot.heartbeats(), first, records.getBytes());
    first = false;
    if (!segment.isReset() && !carrier.send(segment, slot.heartbeats() || !established)) {
      // No reset, which could overtake what the peer can still decrypt.
      closed = true;
    }
  }

  private void decryptRecord() throws SSLException {
    collect(engine.unwrap(inbox.element(), shared.buffer().clear()), decrypted);
    if (inbox.element().hasRemaining()) {
      return;
    }
    inboxBytes -= inbox.remove().capacity();
    Buffer message = decrypted;
    decrypted = Buffer.buffer();
    int length = message.length() - Integer.BYTES;
    if (established && length >= 0 && message.getInt(0) == length) {
      receiver.accept(message.getBytes(Integer.BYTES, message.length()));
    } else if (message.length() > 0) {
      throw new SSLException("a segment is not one whole message");
    }
  }

  private void collect(SSLEngineResult result, Buffer into) throws SSLException {
    if (result.getStatus() != SSLEngineResult.Status.OK) {
      throw new SSLException("TLS stopped with " + result.getStatus());
    }
    into.appendBytes(shared.buffer().array(), 0, result.bytesProduced());
  }

  private void fail(Throwable cause) {
    LOG.debug("Closing a tunnel with {}", slot.peer(), cause);
    closed = true;
    carrier.send(Segment.reset(id, slot.heartbeats()), true);
  }
}
