package dev.edgewise.node.server.config;

import dev.edgewise.node.server.feature.Feature;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that a node was configured with: its own settings, and each feature's. The file is the one
 * that it was read from.
 */
public record NodeSettings(NodeConfig node, List<Section<?>> features, @Nullable Path file) {
  /** A feature with its settings. */
  public record Section<S extends Record>(Feature<S> feature, S settings) {
    public void checkForMember() {
      feature.checkForMember(settings);
    }

    public void install(Feature.Parts parts, Feature.Registry registry) {
      feature.install(settings, parts, registry);
    }
  }

  NodeSettings from(@Nullable Path source) {
    return new NodeSettings(node, features, source == null ? null : source.toAbsolutePath());
  }

  /** Returns the settings of the feature that declares this type. */
  public <S extends Record> S of(Class<S> type) {
    return features.stream()
        .map(Section::settings)
        .filter(type::isInstance)
        .map(type::cast)
        .findFirst()
        .orElseThrow();
  }
}
