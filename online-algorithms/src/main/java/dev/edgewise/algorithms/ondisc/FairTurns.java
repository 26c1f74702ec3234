package dev.edgewise.algorithms.ondisc;

/**
 * Decides when a job that is owed turns, such as the oldest, takes one ahead of denser ones.
 *
 * <p>A turn is earned, never given in advance: the job must first be passed over for {@link
 * Fairness#patience}. A short spell of contention therefore sees no turn at all. If the job leaves
 * during its turn, the next in line gets the rest.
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

  void elapse(long time, boolean owedJobRan) {
    if (inTurn()) {
      turnLeft = Math.max(0, turnLeft - time);
    } else if (!owedJobRan && fairness.share() > 0) {
      passedOver = Saturating.add(passedOver, time);
      if (passedOver >= fairness.patience()) {
        passedOver = 0;
        turnLeft = fairness.quantum();
      }
    }
  }

  /** The time until a turn starts or ends, or {@link Long#MAX_VALUE} if neither is in sight. */
  long untilChange(boolean owedJobRuns) {
    if (inTurn()) {
      return turnLeft;
    }
    return owedJobRuns ? Long.MAX_VALUE : fairness.patience() - passedOver;
  }

  /** Forgets what was earned, once nothing competes for the server. */
  void reset() {
    passedOver = 0;
    turnLeft = 0;
  }
}
