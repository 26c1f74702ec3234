package dev.edgewise.learning.advice.internal;

import java.util.HashMap;
import java.util.Map;

/** A value for each {@link Constant}: the shipped one, unless it is replaced here by its name. */
public record Constants(Map<String, Double> replaced) {
  public static final Constants SHIPPED = new Constants(Map.of());

  public Constants {
    replaced = Map.copyOf(replaced);
  }

  public double get(Constant constant) {
    return replaced.getOrDefault(constant.name(), constant.shipped);
  }

  public Constants with(Constant constant, double value) {
    Map<String, Double> changed = new HashMap<>(replaced);
    changed.put(constant.name(), value);
    return new Constants(changed);
  }
}
