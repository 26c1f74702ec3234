package dev.edgewise.learning.uplink;

/**
 * Schedules one pico. It is for one thread, and takes only reports that pass {@link Pico#check}.
 */
public interface Controller {
  /** Changes nothing, and the same state and report give the same offer. */
  Offer offer(Report report);

  /**
   * Hears each slot's report once, after its offer.
   *
   * @param price the advantage that joint detection had to beat in this slot; it may be infinite
   */
  default void learn(Report report, double price) {}
}
