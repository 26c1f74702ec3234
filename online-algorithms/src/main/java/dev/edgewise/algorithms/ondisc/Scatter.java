package dev.edgewise.algorithms.ondisc;

import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.random.RandomGenerator;

/**
 * Breaks near-ties at random, so that homes do not all pick one server. Old summaries all predict
 * an idle queue, so every home would otherwise choose the same marginally cheapest one.
 */
public final class Scatter {
  private Scatter() {}

  /**
   * Returns the cheapest bid if its summary is younger than the job's run time. Otherwise returns a
   * random one of the old bids that are not {@linkplain Declines#clearlyWorse clearly worse}.
   *
   * @param doubt how far off the cheapest bid's run time may be, which is allowed as a margin for
   *     the others
   */
  public static Bid among(
      List<Bid> bids, Bid cheapest, long doubt, ToLongFunction<Bid> age, RandomGenerator random) {
    Predicate<Bid> old = bid -> age.applyAsLong(bid) > bid.quote().run();
    if (!old.test(cheapest)) {
      return cheapest;
    }
    long par =
        Saturating.add(
            cheapest.quote().cost(), Saturating.multiply(cheapest.quote().weight(), doubt));
    List<Bid> alike =
        bids.stream()
            .filter(bid -> !Declines.clearlyWorse(bid.quote().cost(), par))
            .filter(old)
            .toList();
    return alike.get(random.nextInt(alike.size()));
  }
}
