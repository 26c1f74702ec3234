package dev.edgewise.algorithms.ondisc.plus;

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

  /** Returns the class without its narrowest keys. */
  SizeClass widened(int dropped) {
    return dropped == 0 ? this : new SizeClass(scale, keys.subList(dropped, keys.size()));
  }
}
