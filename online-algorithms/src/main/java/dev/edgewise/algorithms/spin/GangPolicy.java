package dev.edgewise.algorithms.spin;

import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The ways to choose which gangs start, and where. */
public enum GangPolicy {
  SPIN,
  SPIN_PORTFOLIO,
  FIFO,
  BACKFILL;

  public static GangPolicy named(String name) {
    for (GangPolicy policy : values()) {
      if (policy.label().equalsIgnoreCase(name)) {
        return policy;
      }
    }
    String valid = Stream.of(values()).map(GangPolicy::label).collect(Collectors.joining(", "));
    throw new IllegalArgumentException(
        "unknown policy '%s'; choose from %s".formatted(name, valid));
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
