package dev.edgewise.algorithms.spin;

/**
 * One way to run a gang.
 *
 * @param estimate of its run time there
 * @param number its place in the list of a {@linkplain Gang#listed listed} gang, and otherwise 0
 */
public record Placement(DeviceSet devices, long estimate, int number) {
  /** Low enough that no sum of times overflows. */
  public static final long MAX_TIME = 1_000_000_000_000L;

  long finish(long[] busyFor) {
    return devices.latest(busyFor) + estimate;
  }
}
