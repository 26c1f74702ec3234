package dev.edgewise.algorithms.ondisc;

import java.util.List;

/** Dispatches to the next eligible server after the one it chose last. */
final class RoundRobin implements Dispatcher {
  private int last = Integer.MAX_VALUE;

  @Override
  public Bid choose(List<Bid> bids) {
    Bid next = bids.stream().filter(bid -> bid.server() > last).findFirst().orElse(bids.get(0));
    last = next.server();
    return next;
  }
}
