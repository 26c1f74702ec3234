package dev.edgewise.node.model.codec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.dataformat.cbor.CBORFactory;
import com.fasterxml.jackson.dataformat.cbor.CBORGenerator;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;

/** Encodes peer messages and journal records as CBOR. For any thread. */
public final class Codec {
  /* edge-node/schema.txt lists every tag and field, and SchemaTest holds the code to it.
   *
   * A record of the model is an array of its components, and a case of a sealed type is preceded by
   * its tag. So no rename changes the bytes, and a record can only grow at its end: a reader skips
   * the components that it does not know, and takes null or zero for those that are missing.
   * Records of other modules keep their field names.
   *
   * What users wrote stays in the JSON that the OpenAPI file defines, as a string of bytes. CBOR
   * could not hold all of it unchanged, since its text must be valid Unicode. */

  private static final ObjectMapper BINARY =
      Wire.spelledIn(
              new CBORMapper(
                  CBORFactory.builder()
                      .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
                      .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                      // Buffers apart from those of the JSON inside, which would else be made anew
                      // each time.
                      .recyclerPool(JsonRecyclerPools.newConcurrentDequePool())
                      // A reason that was cut short may end in half a character.
                      .enable(CBORGenerator.Feature.LENIENT_UTF_ENCODING)
                      .build()))
          .registerModule(new SchemaModule(true))
          .registerModule(embeddedJson());

  private Codec() {}

  public static byte[] encode(Object value) {
    try {
      return BINARY.writeValueAsBytes(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Throws an {@link UncheckedIOException} if the bytes are not of that type. */
  public static <T> T decode(byte[] bytes, Class<T> type) {
    try {
      return BINARY.readValue(bytes, type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Like {@link #decode}, for bytes from a peer, which may run another release. */
  public static <T> Optional<T> tryDecode(byte[] bytes, Class<T> type) {
    try {
      return Optional.ofNullable(decode(bytes, type));
    } catch (UncheckedIOException unreadable) {
      return Optional.empty();
    }
  }

  /** Returns a reader of the JSON that journals held up to format 3. */
  public static ObjectMapper legacyJson() {
    return Wire.mapper().copy().registerModule(new SchemaModule(false));
  }

  /** Returns the name under which a message, a query or a record travels. */
  public static String tagOf(Class<?> type) {
    JsonTypeName tag = type.getAnnotation(JsonTypeName.class);
    return requireNonNull(tag, () -> type + " needs a @JsonTypeName").value();
  }

  /** Returns whether a type is written as an array of its components, without their names. */
  public static boolean isPositional(Class<?> type) {
    return SchemaModule.isPositional(type);
  }

  private static SimpleModule embeddedJson() {
    SimpleModule module = new SimpleModule("embedded JSON");
    // Strictly, or a job could run without a field that this release does not know.
    embed(
        module,
        JobSpec.class,
        Wire.mapper().reader().with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES));
    embed(module, Job.class, Wire.mapper().reader());
    embed(module, JsonNode.class, Wire.mapper().reader());
    return module;
  }

  private static <T> void embed(SimpleModule module, Class<T> type, ObjectReader rules) {
    ObjectReader reader = rules.forType(type);
    module.addSerializer(
        type,
        new JsonSerializer<T>() {
          @Override
          public void serialize(T value, JsonGenerator out, SerializerProvider provider)
              throws IOException {
            out.writeBinary(Wire.bytes(value));
          }
        });
    module.addDeserializer(
        type,
        new JsonDeserializer<T>() {
          @Override
          public T deserialize(JsonParser in, DeserializationContext context) throws IOException {
            return reader.readValue(in.getBinaryValue());
          }
        });
  }
}
