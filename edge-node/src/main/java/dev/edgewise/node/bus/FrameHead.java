package dev.edgewise.node.bus;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.Wire;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A bridge frame without its body, which is checked for syntax and skipped. */
@JsonIgnoreProperties(ignoreUnknown = true)
record FrameHead(
    @Nullable String type, @Nullable String address, @Nullable Map<String, Object> headers) {
  private static final Set<String> ADDRESSED = Set.of("send", "publish", "register", "unregister");
  private static final ObjectReader READER =
      Wire.mapper().readerFor(FrameHead.class).with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /** An {@link IllegalArgumentException} says what is wrong, and quotes nothing of the frame. */
  static FrameHead read(ByteBuf json) {
    FrameHead head;
    try {
      head = READER.readValue(ByteBufUtil.getBytes(json));
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "a frame must be a JSON object nested at most " + Wire.MAX_DEPTH + " deep", e);
    }
    if (head == null || !head.isComplete()) {
      throw new IllegalArgumentException("a frame needs \"type\": \"send\" and an \"address\"");
    }
    return head;
  }

  static @Nullable String authorization(@Nullable Map<String, Object> headers) {
    return headers == null
        ? null
        : headers.entrySet().stream()
            .filter(header -> header.getKey().equalsIgnoreCase(Addresses.AUTHORIZATION))
            .map(header -> String.valueOf(header.getValue()))
            .findFirst()
            .orElse(null);
  }

  private boolean isComplete() {
    return "ping".equals(type) || (type != null && ADDRESSED.contains(type) && address != null);
  }
}
