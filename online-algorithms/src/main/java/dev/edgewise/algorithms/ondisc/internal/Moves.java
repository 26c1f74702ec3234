package dev.edgewise.algorithms.ondisc.internal;

import dev.edgewise.algorithms.ondisc.Quote;

/** The rule for moving a job that has not started to another node. */
public final class Moves {
  /** How often one attempt may move. */
  public static final int MAX_PER_ATTEMPT = 3;

  private Moves() {}

  /**
   * Returns whether a move pays. The gain must pass the cost of the move, and then once more what
   * the job would wait and make others wait there, since that part is a forecast. A job that has
   * moved before moves again only to cores that stand idle.
   *
   * @param stayCost what the job adds to the weighted response time where it is
   * @param withdrawal how long its home needs to get it back
   */
  public static boolean pays(long stayCost, Quote there, long withdrawal, int movesSoFar) {
    double congestion =
        (double) there.weight() * (double) there.waiting() + (double) there.delayToOthers();
    double moveCost = (double) there.cost() + (double) there.weight() * (double) withdrawal;
    return movesSoFar < MAX_PER_ATTEMPT
        && (movesSoFar == 0 || congestion == 0)
        && (double) stayCost > moveCost + congestion;
  }
}
