package dev.edgewise.node.uplink;

import static dev.edgewise.node.core.port.SettingChecks.checkRange;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.learning.uplink.Scenario;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The settings of uplink scheduling. docs/reference/settings.md describes each. */
public record UplinkSettings(Uplink uplink) {
  /** A macro station's permits for joint detection. With no owner, this node has one to itself. */
  public record Uplink(@Nullable String owner, int permits, Duration lease, int port) {
    public Uplink {
      Admin.checkName("uplink.owner", owner);
      checkRange("uplink.permits", permits, 0, Scenario.MAX_STATIONS);
      checkRange("uplink.port", port, 0, 65_535);
      if (lease.compareTo(Duration.ofMillis(20)) < 0
          || lease.compareTo(Duration.ofMinutes(1)) > 0) {
        throw new IllegalArgumentException("uplink.lease must be from 20ms to 1m");
      }
    }

    String ownerFor(String node) {
      return requireNonNullElse(owner, node);
    }
  }
}
