package dev.edgewise.node.bus;

import com.fasterxml.jackson.databind.util.RawValue;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.Message;
import io.vertx.core.eventbus.MessageCodec;

/**
 * Hands the bridge an answer that is JSON already, which it would otherwise parse, copy and write
 * again.
 */
final class Verbatim implements MessageCodec<RawValue, RawValue> {
  static final String NAME = "edgewise-verbatim";

  /** The bridge sets a header of this codec's name. */
  static boolean isWantedBy(Message<?> request) {
    return request.headers().contains(NAME);
  }

  @Override
  public void encodeToWire(Buffer buffer, RawValue json) {
    throw new UnsupportedOperationException("it never leaves the node");
  }

  @Override
  public RawValue decodeFromWire(int position, Buffer buffer) {
    throw new UnsupportedOperationException("it never leaves the node");
  }

  @Override
  public RawValue transform(RawValue json) {
    return json;
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public byte systemCodecID() {
    return -1;
  }
}
