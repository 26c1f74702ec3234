package dev.edgewise.node.transport.link;

import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.model.codec.Codec;
import io.vertx.core.buffer.Buffer;
import java.util.Map;
import java.util.Optional;

/** A message on a link: the length of what follows, the format's version, and the message. */
final class Frames {
  /** The ALPN name of links that carry these frames. The first release offers none. */
  static final String PROTOCOL = "edgewise-link";

  static final int MAX_BYTES = 32 << 20;

  private static final byte VERSION = 2;

  private Frames() {}

  static Buffer encode(LinkMessage message) {
    byte[] body = Codec.encode(message);
    return Buffer.buffer(Integer.BYTES + 1 + body.length)
        .appendInt(1 + body.length)
        .appendByte(VERSION)
        .appendBytes(body);
  }

  /** Reads what follows the length. It is empty for a message that this release does not know. */
  static Optional<LinkMessage> decode(Buffer frame) {
    return frame.length() > 0 && frame.getByte(0) == VERSION
        ? Codec.tryDecode(frame.getBytes(1, frame.length()), LinkMessage.class)
        : Optional.empty();
  }

  /**
   * Encodes a refusal, or else a heartbeat, in the first release's JSON. Such a node would redial
   * over and over if it got no heartbeats. They claim the highest roster version, so that it does
   * not send its own roster.
   */
  static Buffer encodeForFirstRelease(LinkMessage message) {
    byte[] json =
        Wire.bytes(
            message instanceof LinkMessage.Refused refused
                ? Map.of("is", "Refused", "reason", refused.reason())
                : Map.of("is", "Pulse", "rosterVersion", Long.MAX_VALUE));
    return Buffer.buffer()
        .appendInt(Integer.BYTES + json.length)
        .appendInt(json.length)
        .appendBytes(json);
  }
}
