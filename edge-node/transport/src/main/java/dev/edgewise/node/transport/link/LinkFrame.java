package dev.edgewise.node.transport.link;

import dev.edgewise.api.internal.Wire;
import io.vertx.core.buffer.Buffer;

/** One message on the wire: the frame's length, the header's length, the header, the tail. */
@SuppressWarnings("ArrayRecordComponent") // Passed on once, never compared or changed.
record LinkFrame(LinkMessage message, byte[] tail) {
  static final int MAX_BYTES = 32 << 20;

  LinkFrame(LinkMessage message) {
    this(message, new byte[0]);
  }

  Buffer encode() {
    byte[] header = Wire.bytes(message);
    int length = Integer.BYTES + header.length + tail.length;
    return Buffer.buffer(Integer.BYTES + length)
        .appendInt(length)
        .appendInt(header.length)
        .appendBytes(header)
        .appendBytes(tail);
  }

  /** Reads what follows the frame's length, or throws. */
  static LinkFrame decode(Buffer body) {
    int headerLength = body.getInt(0);
    if (headerLength < 0 || headerLength > body.length() - Integer.BYTES) {
      throw new IllegalArgumentException("the header is longer than its frame");
    }
    int headerEnd = Integer.BYTES + headerLength;
    return new LinkFrame(
        Wire.read(body.getBytes(Integer.BYTES, headerEnd), LinkMessage.class),
        body.getBytes(headerEnd, body.length()));
  }
}
