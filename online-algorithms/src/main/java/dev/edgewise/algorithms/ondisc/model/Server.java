package dev.edgewise.algorithms.ondisc.model;

/**
 * A place to run jobs.
 *
 * @param queue true for an edge server, whose jobs wait for its slots; false for a cloud, which
 *     runs any number at once
 * @param slots how many cores an edge server has
 * @param speed what it declares, which is all that a policy knows of it while sizes are hidden
 */
public record Server(String id, boolean queue, int slots, double speed) {
  public static final int MAX_SLOTS = 4_096;

  public Server {
    if (slots < 1 || slots > MAX_SLOTS) {
      throw new IllegalArgumentException(
          "slots must be from 1 to %d, not %d".formatted(MAX_SLOTS, slots));
    }
    if (!(speed >= 0.001 && speed <= 1000)) {
      throw new IllegalArgumentException("speed must be from 0.001 to 1000, not " + speed);
    }
  }

  /** A server of one slot and speed 1. */
  public Server(String id, boolean queue) {
    this(id, queue, 1, 1);
  }
}
