package dev.edgewise.algorithms.ondisc.internal;

import java.util.List;

/**
 * Keeps what a job that does not fit will need from the jobs behind it, as EASY backfilling does.
 */
final class Reservation {
  /** A running or paused job's resources, and when they should come back. */
  record Holding(Resources resources, long left) {}

  private Resources spare;
  private long startsIn;

  /** Takes the holdings that should end first, as many as the job needs. */
  Reservation(Resources claim, Resources free, List<Holding> soonestFirst) {
    Resources freeThen = free;
    for (Holding holding : soonestFirst) {
      if (claim.fitsIn(freeThen)) {
        break;
      }
      freeThen = freeThen.plus(holding.resources());
      startsIn = holding.left();
    }
    spare = freeThen.minus(claim);
  }

  /** Returns whether a job could start now without delaying the reserved one. */
  boolean allows(Resources held, long longest) {
    return longest <= startsIn || held.fitsIn(spare);
  }

  void pass(Resources held, long longest) {
    spare = longest <= startsIn ? spare : spare.minus(held);
  }
}
