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
    return Stream.of(values())
        .filter(policy -> policy.label().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "unknown policy '%s'; choose from %s"
                        .formatted(
                            name,
                            Stream.of(values())
                                .map(GangPolicy::label)
                                .collect(Collectors.joining(", ")))));
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
