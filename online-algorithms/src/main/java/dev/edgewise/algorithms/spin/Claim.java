package dev.edgewise.algorithms.spin;

import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a plan lets one gang take.
 *
 * @param drawn its placement from a rounding, if it has one
 * @param slowest failing that, it takes the fastest free placement estimated at most this long
 */
record Claim(Waiting waiting, @Nullable Placement drawn, long slowest) {
  @Nullable Placement pick(BitSet free) {
    return drawn != null && drawn.devices().within(free)
        ? drawn
        : waiting.gang.fastestWithin(free, slowest);
  }

  /** Starts each that can start, in order, and drops those that wait no longer. */
  static void startAll(List<Claim> plan, Round round) {
    for (Claim claim : plan) {
      if (!claim.waiting.left && claim.waiting.gang.width() <= round.freeCount()) {
        Placement placement = claim.pick(round.free());
        if (placement != null) {
          round.start(claim.waiting, placement);
        }
      }
    }
    plan.removeIf(claim -> claim.waiting.left);
  }
}
