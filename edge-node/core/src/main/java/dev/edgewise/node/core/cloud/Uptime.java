package dev.edgewise.node.core.cloud;

/** How long this machine has been up, and the id of that boot. */
public record Uptime(String boot, long millis) {

  /** Returns the time that has surely passed. It leaves out any that the machine was off. */
  long millisSince(Uptime earlier) {
    return boot.equals(earlier.boot) ? Math.max(0, millis - earlier.millis) : millis;
  }
}
