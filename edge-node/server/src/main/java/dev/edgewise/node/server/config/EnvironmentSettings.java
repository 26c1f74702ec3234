package dev.edgewise.node.server.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.internal.Spelling;
import java.lang.reflect.RecordComponent;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Settings from variables: {@code EDGEWISE_NODE_LIMITS_LOG_SIZE} sets {@code limits.logSize}. */
public final class EnvironmentSettings {
  public static final String PREFIX = "EDGEWISE_NODE_";

  private EnvironmentSettings() {}

  /** A value in brackets or braces is YAML, and any other is taken as it stands. */
  static JsonNode read(String variable, String value, Function<byte[], JsonNode> yaml) {
    Map<String, List<String>> keys = new HashMap<>();
    SettingKeys.records().forEach(type -> collect(type, List.of(), keys));
    List<String> key = keys.get(variable);
    if (key == null) {
      throw new IllegalArgumentException(
          "no such setting; the nearest is " + Spelling.nearest(variable, keys.keySet()));
    }
    JsonNode setting =
        value.matches("(?s)[\\[{].*")
            ? yaml.apply(value.getBytes(UTF_8))
            : JsonNodeFactory.instance.textNode(value);
    for (int depth = key.size() - 1; depth >= 0; depth--) {
      setting = JsonNodeFactory.instance.objectNode().set(key.get(depth), setting);
    }
    return setting;
  }

  private static void collect(Class<?> section, List<String> path, Map<String, List<String>> keys) {
    for (RecordComponent field : section.getRecordComponents()) {
      List<String> key = Stream.concat(path.stream(), Stream.of(field.getName())).toList();
      keys.put(
          PREFIX + String.join("_", key).replaceAll("(?=[A-Z])", "_").toUpperCase(Locale.ROOT),
          key);
      if (field.getType().isRecord() && field.getType() != ByteSize.class) {
        collect(field.getType(), key, keys);
      }
    }
  }
}
