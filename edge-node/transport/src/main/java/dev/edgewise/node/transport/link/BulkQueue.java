package dev.edgewise.node.transport.link;

import dev.edgewise.node.core.port.Loop;
import io.vertx.core.buffer.Buffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Feeds frames into a link in pieces, with about a second's worth on the way at most. Signs of life
 * pass between the pieces, so a large job on a slow link is not taken for a dead peer.
 */
final class BulkQueue {
  private static final int PIECE_BYTES = 16 << 10;
  private static final int LEAST_WINDOW_BYTES = 2 * PIECE_BYTES;
  private static final int MAX_WAITING_BYTES = 8 << 20;
  private static final long PERIOD_MICROS = 1_000_000;

  private final Loop loop;
  private final Consumer<LinkFrame> wire;
  private final Deque<Buffer> waiting = new ArrayDeque<>();
  private long waitingBytes;
  private int sentOfFirst;
  private long onTheWay;
  private long periodStart;
  private long takenThisPeriod;
  private long takenLastPeriod;
  private Buffer arriving = Buffer.buffer();
  private int unconfirmed;

  BulkQueue(Loop loop, Consumer<LinkFrame> wire) {
    this.loop = loop;
    this.wire = wire;
  }

  /** Returns false, and drops the frame, if too much is waiting already. */
  boolean send(LinkFrame frame) {
    if (waitingBytes >= MAX_WAITING_BYTES) {
      return false;
    }
    Buffer encoded = frame.encode();
    waiting.add(encoded);
    waitingBytes += encoded.length();
    feed();
    return true;
  }

  void taken(int bytes) {
    onTheWay -= bytes;
    takenThisPeriod += bytes;
    feed();
  }

  /** Returns the frame that this piece completes, if it does. */
  Optional<LinkFrame> receive(LinkMessage.Piece piece, byte[] bytes) {
    if (arriving.length() + bytes.length > LinkFrame.MAX_BYTES) {
      throw new IllegalArgumentException("a frame is over the limit");
    }
    arriving.appendBytes(bytes);
    unconfirmed += bytes.length;
    if (unconfirmed >= PIECE_BYTES / 2) {
      wire.accept(new LinkFrame(new LinkMessage.Taken(unconfirmed)));
      unconfirmed = 0;
    }
    if (!piece.last()) {
      return Optional.empty();
    }
    Buffer whole = arriving;
    arriving = Buffer.buffer();
    return Optional.of(LinkFrame.decode(whole.slice(Integer.BYTES, whole.length())));
  }

  private void feed() {
    long elapsed = loop.nowMicros() - periodStart;
    if (elapsed >= PERIOD_MICROS) {
      takenLastPeriod = takenThisPeriod * PERIOD_MICROS / elapsed;
      takenThisPeriod = 0;
      periodStart += elapsed;
    }
    while (!waiting.isEmpty()
        && onTheWay < LEAST_WINDOW_BYTES + Math.max(takenLastPeriod, takenThisPeriod)) {
      Buffer first = waiting.element();
      byte[] piece =
          first.getBytes(sentOfFirst, Math.min(first.length(), sentOfFirst + PIECE_BYTES));
      sentOfFirst += piece.length;
      onTheWay += piece.length;
      waitingBytes -= piece.length;
      boolean last = sentOfFirst == first.length();
      if (last) {
        waiting.remove();
        sentOfFirst = 0;
      }
      wire.accept(new LinkFrame(new LinkMessage.Piece(last), piece));
    }
  }
}
