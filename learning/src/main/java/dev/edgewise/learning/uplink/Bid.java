package dev.edgewise.learning.uplink;

import java.util.List;

/**
 * What a {@link Lessee} tells the owner of the permits.
 *
 * @param bidder names one life of the lessee, so a restart needs a new name
 * @param sequence counts its bids from 1
 * @param sentAt on the lessee's clock
 * @param acknowledged the sequence of the newest lease that it has taken, or 0
 */
public record Bid(
    String bidder, long sequence, long sentAt, long acknowledged, List<Claim> claims) {
  /**
   * One pico's wish for a permit.
   *
   * @param inUse whether its latest grant was for joint detection, so that slot may not be over
   */
  public record Claim(String pico, double advantage, boolean inUse) {}
}
