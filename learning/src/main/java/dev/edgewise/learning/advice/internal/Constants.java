package dev.edgewise.learning.advice.internal;

import java.util.HashMap;
import java.util.Map;

/** A value for each {@link Constant}: the shipped one, unless it is replaced here. */
public record Constants(Map<Constant, Double> replaced) {
  public static final Constants SHIPPED = new Constants(Map.of());

  public Constants {
    replaced = Map.copyOf(replaced);
  }

  public double get(Constant constant) {
    return replaced.getOrDefault(constant, constant.shipped);
  }

  public Constants with(Constant constant, double value) {
    Map<Constant, Double> changed = new HashMap<>(replaced);
    changed.put(constant, value);
    return new Constants(changed);
  }
}
