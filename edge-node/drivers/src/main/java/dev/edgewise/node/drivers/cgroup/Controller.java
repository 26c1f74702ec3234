package dev.edgewise.node.drivers.cgroup;

import java.util.Locale;

/** What a cgroup can do, under the names of version 1. */
public enum Controller {
  /** Tracks the processes, so that they can be frozen and killed together. */
  FREEZER,
  CPUACCT,
  CPU,
  MEMORY,
  PIDS;

  /** Returns whether every cgroup of version 2 has it, with nothing to enable. */
  boolean isBuiltIn() {
    return this == FREEZER || this == CPUACCT;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
