package dev.edgewise.api.internal;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.api.internal.format.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * JSON as Edgewise's own programs exchange and store it. Unknown fields are passed over, so that
 * releases can differ; what people type goes through {@link TypedInput}.
 */
public final class Wire {
  /** The largest request, bridge frame or handler result. */
  public static final int MAX_REQUEST_BYTES = Json.MAX_REQUEST_BYTES;

  /** The largest reply on the bridge: a job with its payload and result, and JSON's escapes. */
  public static final int MAX_REPLY_BYTES = Json.MAX_REPLY_BYTES;

  /** The deepest nesting of a job or a handler result. */
  public static final int MAX_DEPTH = 64;

  private Wire() {}

  public static ObjectMapper mapper() {
    return Json.mapper();
  }

  public static byte[] bytes(Object value) {
    return Json.bytes(value);
  }

  public static JsonNode tree(@Nullable Object value) {
    return mapper().valueToTree(value);
  }

  public static <T> T read(byte[] json, Class<T> type) {
    return Json.read(json, type);
  }

  /**
   * Returns a value as a journal or a peer will read it, which may spell a number differently.
   *
   * @throws IllegalArgumentException if they could not read it
   */
  public static <T> T readBack(T value, Class<T> type) {
    try {
      return mapper().readValue(bytes(value), type);
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "a number's exponent is too large to be stored, or a name is not valid Unicode", e);
    }
  }

  /**
   * Takes over a new mapper of another syntax, and has it treat values and unknown fields alike.
   */
  public static ObjectMapper spelledIn(ObjectMapper syntax) {
    return configure(syntax, Durations::parseSigned)
        .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
  }

  /** Teaches a mapper, of any syntax, how Edgewise spells its values. */
  static ObjectMapper configure(ObjectMapper mapper, Function<String, Duration> durations) {
    SimpleModule spellings = new SimpleModule();
    Json.spell(spellings, ByteSize.class, ByteSize::toString, ByteSize::parse);
    return Json.configure(mapper, durations).registerModule(spellings);
  }
}
