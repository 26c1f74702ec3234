package dev.edgewise.api.internal.format;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;

/** Converts records to and from Vert.x's JSON, without Vert.x's own mapper. */
public final class JsonObjects {
  // Vert.x's parser has tighter limits than what a node writes, and gives fractions as doubles.
  private static final ObjectReader PLAIN =
      Json.mapper()
          .readerFor(new TypeReference<Map<String, Object>>() {})
          .without(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  private JsonObjects() {}

  public static JsonObject of(Object value) {
    try {
      return new JsonObject(PLAIN.<Map<String, Object>>readValue(Json.bytes(value)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads what a node wrote, and passes over the fields of later releases. */
  public static <T> T readAnswer(JsonObject json, Class<T> type) {
    return read(json, type, Json.mapper().reader());
  }

  /** Reads what a person wrote, in which an unknown field is a mistake. */
  public static <T> T readTyped(JsonObject json, Class<T> type) {
    return read(
        json,
        type,
        Json.mapper()
            .reader()
            .with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .without(DeserializationFeature.ACCEPT_FLOAT_AS_INT));
  }

  private static <T> T read(JsonObject json, Class<T> type, ObjectReader reader) {
    try {
      return reader.readValue(Json.bytes(json), type);
    } catch (UnrecognizedPropertyException e) {
      throw new IllegalArgumentException("unknown field '" + e.getPropertyName() + "'", e);
    } catch (JsonMappingException e) {
      String field = e.getPath().isEmpty() ? "" : e.getPath().get(0).getFieldName() + ": ";
      String problem =
          e.getCause() instanceof IllegalArgumentException invalid
              ? invalid.getMessage()
              : e.getOriginalMessage();
      throw new IllegalArgumentException(field + problem, e);
    } catch (IOException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }
}
