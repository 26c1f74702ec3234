package dev.edgewise.node.server.config;

import dev.edgewise.node.server.feature.Feature;
import java.util.List;

/** All that a node was configured with: its own settings, and each feature's. */
public record NodeSettings(NodeConfig node, List<Section<?>> features) {
  /** A feature with its settings. */
  public record Section<S extends Record>(Feature<S> feature, S settings) {
    public void checkForMember() {
      feature.checkForMember(settings);
    }

    public void install(Feature.Parts parts, Feature.Registry registry) {
      feature.install(settings, parts, registry);
    }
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
