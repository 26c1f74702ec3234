package dev.edgewise.algorithms.ondisc;

import java.util.List;
import java.util.function.ToLongFunction;

/** Dispatches to the server whose quote scores lowest. */
final class LeastScore implements Dispatcher {
  private final ToLongFunction<Quote> score;

  LeastScore(ToLongFunction<Quote> score) {
    this.score = score;
  }

  @Override
  public Bid choose(List<Bid> bids) {
    Bid best = bids.get(0);
    for (Bid bid : bids) {
      if (score.applyAsLong(bid.quote()) < score.applyAsLong(best.quote())) {
        best = bid;
      }
    }
    return best;
  }
}
