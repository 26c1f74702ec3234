package dev.edgewise.coordinator;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.coordinator.consolidation.ConsolidationConfig;
import dev.edgewise.node.core.cloud.CloudConfig;
import dev.edgewise.node.core.port.SettingChecks;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The settings that only a coordinator and its standbys use. defaults.yaml describes each. */
public record CoordinatorSettings(
    Duration certificateLifetime,
    @Nullable Path cells,
    @Nullable CloudConfig cloud,
    @Nullable ConsolidationConfig consolidation) {
  public CoordinatorSettings {
    SettingChecks.check(
        certificateLifetime.toSeconds() >= 10 && certificateLifetime.toDays() <= 3_650,
        "certificateLifetime must be from 10s to 3650d");
  }

  CloudConfig tiers() {
    return requireNonNullElse(cloud, CloudConfig.NONE);
  }
}
