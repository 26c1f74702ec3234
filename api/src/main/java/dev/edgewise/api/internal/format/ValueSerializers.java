package dev.edgewise.api.internal.format;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.ser.Serializers;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes the values in payloads and results that plain Jackson refuses, or takes for beans. */
final class ValueSerializers extends Serializers.Base {
  @Override
  public @Nullable JsonSerializer<?> findSerializer(
      SerializationConfig config, JavaType type, BeanDescription description) {
    Class<?> raw = type.getRawClass();
    return switch (raw.getPackageName()) {
      case "java.time" -> raw.isEnum() ? null : ToStringSerializer.instance;
      case "java.util" -> forOptional(raw);
      // Judged by name first, since loading Vert.x would slow every command's start.
      default -> comesFromVertx(raw) ? forVertx(raw) : null;
    };
  }

  private static boolean comesFromVertx(@Nullable Class<?> type) {
    return type != null
        && (type.getName().startsWith("io.vertx.") || comesFromVertx(type.getSuperclass()));
  }

  private static @Nullable JsonSerializer<?> forOptional(Class<?> type) {
    if (type == Optional.class) {
      return writtenAs((Optional<?> value) -> value.orElse(null));
    }
    if (type == OptionalInt.class) {
      return writtenAs((OptionalInt value) -> value.isPresent() ? value.getAsInt() : null);
    }
    if (type == OptionalLong.class) {
      return writtenAs((OptionalLong value) -> value.isPresent() ? value.getAsLong() : null);
    }
    if (type == OptionalDouble.class) {
      return writtenAs((OptionalDouble value) -> value.isPresent() ? value.getAsDouble() : null);
    }
    return null;
  }

  // Vert.x's getters and iterators give bytes and instants as the text that it reads back.
  private static @Nullable JsonSerializer<?> forVertx(Class<?> type) {
    if (JsonObject.class.isAssignableFrom(type)) {
      return writtenAs(
          (JsonObject object) -> {
            Map<String, @Nullable Object> fields = new LinkedHashMap<>();
            object.forEach(field -> fields.put(field.getKey(), field.getValue()));
            return fields;
          });
    }
    if (JsonArray.class.isAssignableFrom(type)) {
      return writtenAs(JsonArray::iterator);
    }
    if (Buffer.class.isAssignableFrom(type)) {
      return writtenAs((Buffer bytes) -> JsonArray.of(bytes).getString(0));
    }
    return null;
  }

  private static <T> JsonSerializer<T> writtenAs(Function<T, @Nullable Object> content) {
    return new JsonSerializer<>() {
      @Override
      public void serialize(T value, JsonGenerator out, SerializerProvider provider)
          throws IOException {
        provider.defaultSerializeValue(content.apply(value), out);
      }
    };
  }
}
