package dev.edgewise.api.internal.client;

import dev.edgewise.api.internal.Wire;
import java.nio.ByteBuffer;
import java.util.Map;

/** What a client sends over the TCP bridge. */
public record BridgeRequest(
    String type, String address, String replyAddress, Map<String, String> headers, Object body) {
  /** Returns a frame: a four-byte big-endian length, then that much JSON. */
  public static byte[] frame(
      String address, String replyAddress, Map<String, String> headers, Object body) {
    byte[] json = Wire.bytes(new BridgeRequest("send", address, replyAddress, headers, body));
    return ByteBuffer.allocate(Integer.BYTES + json.length).putInt(json.length).put(json).array();
  }
}
