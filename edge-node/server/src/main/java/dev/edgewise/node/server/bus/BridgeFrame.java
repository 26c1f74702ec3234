package dev.edgewise.node.server.bus;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import dev.edgewise.api.internal.Wire;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a client sends over the bridge. The body is checked for syntax and left unread. */
record BridgeFrame(
    @Nullable String type,
    @Nullable String address,
    @Nullable String replyAddress,
    @Nullable Map<String, Object> headers,
    @JsonDeserialize(using = SpanReader.class) @Nullable Span body) {
  private static final Set<String> ADDRESSED = Set.of("send", "publish", "register", "unregister");
  private static final ObjectReader READER =
      Wire.mapper()
          .readerFor(BridgeFrame.class)
          .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /** Where an object lies in the frame's bytes. */
  record Span(int from, int to) {}

  /** Gives null for anything but an object. */
  static final class SpanReader extends JsonDeserializer<Span> {
    @Override
    public @Nullable Span deserialize(JsonParser in, DeserializationContext context)
        throws IOException {
      long from = in.isExpectedStartObjectToken() ? in.currentTokenLocation().getByteOffset() : -1;
      in.skipChildren();
      return from < 0 ? null : new Span((int) from, (int) in.currentLocation().getByteOffset());
    }
  }

  /** An {@link IllegalArgumentException} says what is wrong, and quotes nothing of the frame. */
  static BridgeFrame read(byte[] json) {
    BridgeFrame frame;
    try {
      frame = READER.readValue(json);
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "a frame must be one JSON object, and not deeply nested", e);
    }
    if (frame == null || !frame.isComplete()) {
      throw new IllegalArgumentException("a frame needs \"type\": \"send\" and an \"address\"");
    }
    return frame;
  }

  /** Takes the bytes that this frame was read from. */
  byte @Nullable [] bodyIn(byte[] json) {
    return body == null ? null : Arrays.copyOfRange(json, body.from(), body.to());
  }

  @Nullable String header(String name) {
    if (headers != null) {
      for (Map.Entry<String, Object> header : headers.entrySet()) {
        if (header.getKey().equalsIgnoreCase(name)) {
          return String.valueOf(header.getValue());
        }
      }
    }
    return null;
  }

  private boolean isComplete() {
    return "ping".equals(type) || (type != null && ADDRESSED.contains(type) && address != null);
  }
}
