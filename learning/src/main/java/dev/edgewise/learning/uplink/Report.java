package dev.edgewise.learning.uplink;

import java.util.List;

/**
 * What a pico sees in one slot, after the arrivals and the backhaul's drain, and before it sends.
 *
 * @param backhaul the packets in the backhaul queue
 * @param drain how many the backhaul could carry in this slot, whether or not it had that many
 */
public record Report(List<User> users, int backhaul, int drain) {
  /**
   * One user, in packets.
   *
   * @param arrivals those of this slot, lost ones included
   * @param local what the pico could decode by itself in this slot
   * @param joint what it could with the macro station
   */
  public record User(int queue, int arrivals, int local, int joint) {}
}
