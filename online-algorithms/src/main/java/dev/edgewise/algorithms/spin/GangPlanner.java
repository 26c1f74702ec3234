package dev.edgewise.algorithms.spin;

import java.util.Collection;

/** One policy's part in a decision. */
interface GangPlanner {
  /** The most gangs that a plan covers, which bounds the work of making one. */
  int WINDOW = 256;

  /**
   * Starts what should start now. It is called only while some device is free.
   *
   * @param queue oldest first; those that start stay in it until the round is over
   */
  void dispatch(Collection<Waiting> queue, Round round);

  /** Why a gang that fits on the free devices was not started. */
  Wait holdsBack(Waiting waiting);
}
