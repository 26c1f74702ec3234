package dev.edgewise.node.drivers;

import java.util.Locale;
import java.util.stream.Stream;

/** How far a node contains its commands. Each level includes those before it. */
public enum Isolation {
  BASIC,
  LIMITS,
  SANDBOX;

  public static Isolation named(String name) {
    return Stream.of(values())
        .filter(level -> level.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "isolation must be basic, limits or sandbox, not '" + name + "'"));
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public boolean enforcesLimits() {
    return this != BASIC;
  }
}
