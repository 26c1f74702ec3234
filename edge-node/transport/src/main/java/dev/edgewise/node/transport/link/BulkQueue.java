package dev.edgewise.node.transport.link;

import dev.edgewise.node.core.port.Loop;
import io.vertx.core.buffer.Buffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Sends frames in chunks, with about a second's worth in flight at most. Heartbeats pass between
 * the chunks, so a large job on a slow link is not mistaken for a dead peer.
 */
final class BulkQueue {
  private static final int CHUNK_BYTES = 16 << 10;
  private static final int MIN_WINDOW_BYTES = 2 * CHUNK_BYTES;
  private static final int MAX_WAITING_BYTES = 8 << 20;
  private static final long PERIOD_MICROS = 1_000_000;

  private final Loop loop;
  private final Consumer<LinkMessage> wire;
  private final Deque<Buffer> waiting = new ArrayDeque<>();
  private long waitingBytes;
  private int sentOfFirst;
  private long inFlightBytes;
  private long periodStartMicros;
  private long ackedThisPeriod;
  private long ackedLastPeriod;
  private Buffer arriving = Buffer.buffer();
  private int unacknowledged;

  BulkQueue(Loop loop, Consumer<LinkMessage> wire) {
    this.loop = loop;
    this.wire = wire;
  }

  /** Returns false, and drops the message, if too much is waiting already. */
  boolean send(LinkMessage message) {
    if (waitingBytes >= MAX_WAITING_BYTES) {
      return false;
    }
    Buffer encoded = Frames.encode(message);
    waiting.add(encoded);
    waitingBytes += encoded.length();
    sendWithinWindow();
    return true;
  }

  void acknowledged(int bytes) {
    inFlightBytes -= bytes;
    ackedThisPeriod += bytes;
    sendWithinWindow();
  }

  /** Returns the message that this chunk completes, if it does. */
  Optional<LinkMessage> receive(LinkMessage.Chunk chunk) {
    byte[] bytes = chunk.bytes();
    if (arriving.length() + bytes.length > Frames.MAX_BYTES) {
      throw new IllegalArgumentException("a frame is over the limit");
    }
    arriving.appendBytes(bytes);
    unacknowledged += bytes.length;
    if (unacknowledged >= CHUNK_BYTES / 2) {
      wire.accept(new LinkMessage.Ack(unacknowledged));
      unacknowledged = 0;
    }
    if (!chunk.last()) {
      return Optional.empty();
    }
    Buffer whole = arriving;
    arriving = Buffer.buffer();
    return Frames.decode(whole.slice(Integer.BYTES, whole.length()));
  }

  private void sendWithinWindow() {
    long elapsed = loop.nowMicros() - periodStartMicros;
    if (elapsed >= PERIOD_MICROS) {
      ackedLastPeriod = ackedThisPeriod * PERIOD_MICROS / elapsed;
      ackedThisPeriod = 0;
      periodStartMicros += elapsed;
    }
    while (!waiting.isEmpty()
        && inFlightBytes < MIN_WINDOW_BYTES + Math.max(ackedLastPeriod, ackedThisPeriod)) {
      Buffer first = waiting.element();
      byte[] chunk =
          first.getBytes(sentOfFirst, Math.min(first.length(), sentOfFirst + CHUNK_BYTES));
      sentOfFirst += chunk.length;
      inFlightBytes += chunk.length;
      waitingBytes -= chunk.length;
      boolean last = sentOfFirst == first.length();
      if (last) {
        waiting.remove();
        sentOfFirst = 0;
      }
      wire.accept(new LinkMessage.Chunk(last, chunk));
    }
  }
}
