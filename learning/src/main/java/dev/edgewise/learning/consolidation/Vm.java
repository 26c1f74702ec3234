package dev.edgewise.learning.consolidation;

/** A VM or service. Its demand is its utilisation times its size. A pinned one never moves. */
public record Vm(double size, long memory, boolean pinned) {
  static final Vm UNIT = new Vm(1, 0, false);
}
