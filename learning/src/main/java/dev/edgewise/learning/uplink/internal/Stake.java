package dev.edgewise.learning.uplink.internal;

import java.util.List;

/**
 * A group's leased permits, put into the owner's pool for one slot. It uses none of them unless a
 * {@link Share} says so. A stake without advantages is a probe, which only times the way.
 *
 * @param group names the picos that report together, and differs after a restart
 * @param sequence rises with each of the group's stakes
 * @param patience how long the owner may wait for other groups
 * @param advantages those of the group's picos, the largest first
 */
public record Stake(
    long group, long sequence, long slot, long patience, int permits, List<Double> advantages) {
  boolean isProbe() {
    return advantages.isEmpty();
  }
}
