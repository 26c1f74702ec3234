package dev.edgewise.algorithms.hived;

import org.jspecify.annotations.Nullable;

/**
 * A level of hardware: a device, or so many cells of the level below.
 *
 * @param child null for a device
 * @param isNode whether a cell of this type is one machine
 */
public record CellType(String name, @Nullable CellType child, int children, boolean isNode) {
  public static final int MAX_LEVELS = 16;
  private static final int MAX_CHILDREN = 4_096;

  public CellType {
    if (child == null ? children != 0 : children < 1 || children > MAX_CHILDREN) {
      throw new IllegalArgumentException(
          "%s must have 1 to %d children, not %d".formatted(name, MAX_CHILDREN, children));
    }
    if (child != null && child.level() + 1 >= MAX_LEVELS) {
      throw new IllegalArgumentException(name + " has more than " + MAX_LEVELS + " levels");
    }
    if (child != null && (long) children * child.devices() > Layout.MAX_DEVICES) {
      throw new IllegalArgumentException(
          name + " has more than " + Layout.MAX_DEVICES + " devices");
    }
    if (isNode && child != null && child.holdsNodes()) {
      throw new IllegalArgumentException(name + " is a node, and so is a type inside it");
    }
  }

  public static CellType device(String name) {
    return new CellType(name, null, 0, false);
  }

  /** Returns 0 for a device, and one more for each level above. */
  int level() {
    return child == null ? 0 : child.level() + 1;
  }

  public int devices() {
    return child == null ? 1 : children * child.devices();
  }

  /** Returns whether this is a node or a level above nodes. */
  public boolean holdsNodes() {
    return isNode || (child != null && child.holdsNodes());
  }

  CellType at(int level) {
    return child == null || level() == level ? this : child.at(level);
  }
}
