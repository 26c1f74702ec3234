package dev.edgewise.algorithms.ondisc.internal;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The jobs whose sizes are drawn from one distribution. A job's running time is its scale times a
 * draw, so with an estimate the draw is the factor by which the estimate is off.
 *
 * @param keys ever wider groups that they belong to, such as their kind and then their tenant
 */
public record SizeClass(Scale scale, List<String> keys) {
  public static final SizeClass EXACT = new SizeClass(Scale.TRUE_SIZE, List.of());

  /** What a job's scale stands for. */
  public enum Scale {
    /** Its true running time, so every draw is 1. */
    TRUE_SIZE,
    /** Its estimate on this node. */
    ESTIMATE,
    /** Only the node's slowness, so a draw is a time at speed 1. */
    SLOWNESS
  }

  public SizeClass {
    keys = List.copyOf(keys);
  }

  /**
   * Returns the class of a tenant's jobs of some kinds, narrowest first. Empty ones are left out.
   */
  public static SizeClass of(Scale scale, String tenant, String... kinds) {
    Set<String> keys = new LinkedHashSet<>();
    for (String kind : kinds) {
      if (!kind.isEmpty()) {
        keys.add(tenant + '\0' + kind);
      }
    }
    keys.add(tenant);
    return new SizeClass(scale, List.copyOf(keys));
  }

  /** Returns the class without its narrowest keys. */
  SizeClass widened(int dropped) {
    return dropped == 0 ? this : new SizeClass(scale, keys.subList(dropped, keys.size()));
  }
}
