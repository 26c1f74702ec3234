package dev.edgewise.learning.consolidation;

import static dev.edgewise.learning.consolidation.DemandForecast.HORIZON;

import java.util.stream.IntStream;

/**
 * What one VM gains by moving now, from a decision process of its own. Its state is the VM's level
 * and host, and it may move again in any later slot. Every other VM stays where it is and follows
 * its own forecast. Those forecasts differ from slot to slot, so the values come from backward
 * induction over the horizon and not from iterating to a fixed point.
 */
record ControlUtility(int vm, int to, double gain) {
  /**
   * Under steady demand a better place stays better, so the last slot counts for this many more.
   */
  private static final double SLOTS_BEYOND = 10;

  /** Returns the best move to one of the targets. Its gain is not above 0 if staying is best. */
  static ControlUtility of(TrialPlacement draft, int vm, int[] targets) {
    int[] hosts = IntStream.concat(IntStream.of(draft.hostOf(vm)), IntStream.of(targets)).toArray();
    Chain chain = draft.forecast.chains.get(vm);
    double moveCost = draft.forecast.hurdle();
    // The cost from a slot on, by the level in the slot before and the host in this one.
    double[][] expected = new double[chain.levels()][hosts.length];
    double[][] values = new double[chain.levels()][hosts.length];
    for (int slot = HORIZON - 1; slot >= 0; slot--) {
      double laterMove = slot + 1 < HORIZON ? weightOfMove(draft.forecast, slot + 1) * moveCost : 0;
      for (int level = 0; level < chain.levels(); level++) {
        double moved = least(expected[level]) + laterMove;
        for (int at = 0; at < hosts.length; at++) {
          values[level][at] = Math.min(expected[level][at], moved);
        }
      }
      for (int at = 0; at < hosts.length; at++) {
        addSlotCosts(draft, vm, hosts[at], slot, values, at);
      }
      for (int from = 0; from < chain.levels(); from++) {
        for (int at = 0; at < hosts.length; at++) {
          double sum = 0;
          for (int to = 0; to < chain.levels(); to++) {
            sum += chain.chance(from, to) * values[to][at];
          }
          expected[from][at] = sum;
        }
      }
    }
    double[] now = expected[chain.current()];
    int best = 0;
    for (int at = 1; at < hosts.length; at++) {
      best = now[at] < now[best] ? at : best;
    }
    return new ControlUtility(vm, hosts[best], now[0] - now[best] - moveCost);
  }

  /** Under steady demand a move costs no less for being put off, or it always would be. */
  private static double weightOfMove(DemandForecast forecast, int slot) {
    return forecast.steadiness + (1 - forecast.steadiness) * DemandForecast.weight(slot);
  }

  /** Adds what the VM adds to the host's cost in that slot, at each of its levels. */
  private static void addSlotCosts(
      TrialPlacement draft, int vm, int index, int slot, double[][] values, int column) {
    DemandForecast forecast = draft.forecast;
    Chain chain = forecast.chains.get(vm);
    Host host = forecast.cluster.hosts().get(index);
    int own = draft.hostOf(vm) == index ? 1 : 0;
    double mean = draft.mean(index, slot) - own * forecast.means[vm][slot];
    double variance = draft.variance(index, slot) - own * forecast.variances[vm][slot];
    double without = draft.count(index) > own ? forecast.cost(host, mean, variance) : 0;
    double weight =
        DemandForecast.weight(slot)
            + (slot == HORIZON - 1 ? SLOTS_BEYOND * forecast.steadiness : 0);
    for (int level = 0; level < chain.levels(); level++) {
      double with =
          forecast.cost(
              host,
              mean + forecast.meanAt(vm, slot, level),
              variance + forecast.varianceAt(vm, level));
      values[level][column] += weight * (with - without);
    }
  }

  private static double least(double[] values) {
    double least = values[0];
    for (double value : values) {
      least = Math.min(least, value);
    }
    return least;
  }
}
