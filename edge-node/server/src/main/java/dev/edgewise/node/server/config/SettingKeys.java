package dev.edgewise.node.server.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.edgewise.api.internal.Spelling;
import dev.edgewise.api.internal.TypedInput;
import dev.edgewise.node.server.feature.Feature;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/**
 * The top-level keys of the settings, which the node's record and each feature's share among them.
 */
final class SettingKeys {
  static final List<Feature<?>> FEATURES = loadFeatures();

  private SettingKeys() {}

  static Stream<Class<?>> records() {
    return Stream.concat(Stream.of(NodeConfig.class), FEATURES.stream().map(Feature::settingsType));
  }

  static Stream<RecordComponent> all() {
    return records().flatMap(type -> Stream.of(type.getRecordComponents()));
  }

  /** Gives each record its keys. An {@link IllegalArgumentException} names the one at fault. */
  static NodeSettings bind(TypedInput syntax, ObjectNode settings) {
    List<String> known = all().map(RecordComponent::getName).toList();
    for (Map.Entry<String, JsonNode> setting : settings.properties()) {
      String key = setting.getKey();
      if (!known.contains(key)) {
        throw new IllegalArgumentException(
            "unknown field '%s'; the nearest valid one is '%s'"
                .formatted(key, Spelling.nearest(key, known)));
      }
    }
    return new NodeSettings(
        bind(syntax, settings, NodeConfig.class),
        FEATURES.stream()
            .<NodeSettings.Section<?>>map(feature -> section(syntax, settings, feature))
            .toList(),
        null);
  }

  private static <S extends Record> NodeSettings.Section<S> section(
      TypedInput syntax, ObjectNode settings, Feature<S> feature) {
    return new NodeSettings.Section<>(feature, bind(syntax, settings, feature.settingsType()));
  }

  private static <S extends Record> S bind(TypedInput syntax, ObjectNode settings, Class<S> type) {
    return syntax.convert(
        settings
            .deepCopy()
            .retain(Stream.of(type.getRecordComponents()).map(RecordComponent::getName).toList()),
        type);
  }

  private static List<Feature<?>> loadFeatures() {
    List<Feature<?>> features = new ArrayList<>();
    ServiceLoader.load(Feature.class, Feature.class.getClassLoader()).forEach(features::add);
    return List.copyOf(features);
  }
}
