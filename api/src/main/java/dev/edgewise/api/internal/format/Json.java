package dev.edgewise.api.internal.format;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Function;

/** The one JSON mapper. Code that may use {@code api.internal} reaches it through {@code Wire}. */
public final class Json {
  /** The largest request, bridge frame or handler result. */
  public static final int MAX_REQUEST_BYTES = 1 << 20;

  /** The largest reply on the bridge: a job with its payload and result, and JSON's escapes. */
  public static final int MAX_REPLY_BYTES = 16 * MAX_REQUEST_BYTES;

  // Wider than the limits on what is typed, since a number or a name may grow when it is written.
  private static final StreamReadConstraints LIMITS =
      StreamReadConstraints.builder()
          .maxNumberLength(2 * StreamReadConstraints.DEFAULT_MAX_NUM_LEN)
          .maxNameLength(MAX_REQUEST_BYTES)
          .build();

  private static final ObjectMapper MAPPER =
      configure(
              new JsonMapper(
                  JsonFactory.builder()
                      .streamReadConstraints(LIMITS)
                      // This check is seeded at random, so it could refuse JSON that it once
                      // accepted.
                      .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
                      .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                      .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
                      .build()),
              Durations::parseSigned)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private Json() {}

  public static ObjectMapper mapper() {
    return MAPPER;
  }

  public static byte[] bytes(Object value) {
    try {
      return MAPPER.writeValueAsBytes(value);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(e.getOriginalMessage(), e);
    }
  }

  public static <T> T read(byte[] json, Class<T> type) {
    try {
      return MAPPER.readValue(json, type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Teaches a mapper, of any syntax, how Edgewise spells its values. */
  public static ObjectMapper configure(ObjectMapper mapper, Function<String, Duration> durations) {
    SimpleModule spellings = new SimpleModule();
    spell(spellings, Duration.class, Durations::format, durations);
    spell(spellings, Instant.class, Instants::format, Instants::parse);

    spell(spellings, Path.class, Path::toString, Path::of);
    return mapper
        // Before the spellings, as what is added last is asked first.
        .setSerializerFactory(
            mapper.getSerializerFactory().withAdditionalSerializers(new ValueSerializers()))
        .registerModule(spellings)
        // Through a double, the version 3.10 in a command or a label would become 3.1.
        .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
        .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false)
        // A null in a user's map is a value, unlike a field that is not set.
        .setDefaultPropertyInclusion(
            JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS));
  }

  /** Writes and reads a type as text. */
  public static <T> void spell(
      SimpleModule module, Class<T> type, Function<T, String> write, Function<String, T> read) {
    module.addSerializer(
        type,
        new JsonSerializer<T>() {
          @Override
          public void serialize(T value, JsonGenerator out, SerializerProvider provider)
              throws IOException {
            out.writeString(write.apply(value));
          }
        });
    module.addDeserializer(
        type,
        new JsonDeserializer<T>() {
          @Override
          public T deserialize(JsonParser in, DeserializationContext context) throws IOException {
            try {
              return read.apply(in.getText());
            } catch (IllegalArgumentException e) {
              throw JsonMappingException.from(in, e.getMessage(), e);
            }
          }
        });
  }
}
