package dev.edgewise.algorithms.ondisc;

/**
 * Decides when the oldest job takes a turn ahead of denser ones.
 *
 * <p>A turn is earned, never given in advance: the oldest job must first be passed over for {@link
 * Fairness#patience}. A short spell of contention therefore sees no turn at all. If the oldest job
 * leaves during its turn, the next oldest gets the rest.
 */
final class FairTurns {
  private final Fairness fairness;
  private long passedOver;
  private long turnLeft;

  FairTurns(Fairness fairness) {
    this.fairness = fairness;
  }

  boolean inTurn() {
    return turnLeft > 0;
  }

  void elapse(long time, boolean oldestRan) {
    if (inTurn()) {
      turnLeft = Math.max(0, turnLeft - time);
    } else if (!oldestRan && fairness.share() > 0) {
      passedOver = Saturating.add(passedOver, time);
      if (passedOver >= fairness.patience()) {
        passedOver = 0;
        turnLeft = fairness.quantum();
      }
    }
  }

  /** The time until a turn starts or ends, or {@link Long#MAX_VALUE} if neither is in sight. */
  long untilChange(boolean oldestRuns) {
    if (inTurn()) {
      return turnLeft;
    }
    return oldestRuns ? Long.MAX_VALUE : fairness.patience() - passedOver;
  }

  /** Forgets what was earned, once nothing competes for the server. */
  void reset() {
    passedOver = 0;
    turnLeft = 0;
  }
}
