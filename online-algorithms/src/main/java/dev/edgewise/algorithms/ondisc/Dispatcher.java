package dev.edgewise.algorithms.ondisc;

import java.util.List;

/** Picks a server for each job. It may keep state between jobs, and belongs to one thread. */
public interface Dispatcher {
  /**
   * Returns the winning bid, that of the lowest server on ties.
   *
   * @param bids one for each server that may run the job, in rising server order; never empty
   */
  Bid choose(List<Bid> bids);
}
