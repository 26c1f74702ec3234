package dev.edgewise.learning.consolidation;

import java.util.Arrays;
import java.util.OptionalDouble;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** What a {@link Simulation} would cost with all demand known in advance, on equal hosts. */
public final class Hindsight {
  private static final double MAX_PLACEMENTS = 100_000;
  private static final double MAX_STEPS = 2e8;

  private Hindsight() {}

  /** Returns a bound below every policy's mean cost: demand is split freely, and moves are free. */
  public static double lowerBound(Cluster cluster, double[][] slots) {
    Host host = cluster.hosts().get(0);
    int hosts = cluster.hosts().size();
    double sum = 0;
    for (int slot = Simulation.WARM_UP; slot < slots.length; slot++) {
      double[] utilisation = slots[slot];
      double demand =
          IntStream.range(0, utilisation.length)
                  .mapToDouble(vm -> cluster.demand(vm, utilisation))
                  .sum()
              / host.capacity();
      // Under a penalty lower than the power of serving it, demand is cheapest left unserved.
      double perServed = Math.min(host.peakWatts() - host.idleWatts(), cluster.shortagePenalty());
      double least = Double.POSITIVE_INFINITY;
      for (int awake = 1; awake <= hosts; awake++) {
        double served = Math.min(demand, awake);
        least =
            Math.min(
                least,
                awake * host.idleWatts()
                    + (hosts - awake) * host.sleepWatts()
                    + served * perServed
                    + (demand - served) * cluster.shortagePenalty());
      }
      sum += least;
    }
    return sum / (slots.length - Simulation.WARM_UP);
  }

  /** Returns the least mean cost from that start and under the cap, if the case is small enough. */
  public static OptionalDouble optimum(Cluster cluster, double[][] slots, int[] start) {
    Tuples placements = new Tuples(start.length, cluster.hosts().size());
    double stepsEach =
        (double) start.length * placements.values() * Math.min(cluster.maxMoves(), start.length);
    if (placements.size() > MAX_PLACEMENTS
        || placements.size() * stepsEach * slots.length > MAX_STEPS) {
      return OptionalDouble.empty();
    }
    double[] costs = new double[(int) placements.size()];
    Arrays.fill(costs, Double.POSITIVE_INFINITY);
    costs[placements.index(start)] = 0;
    for (int slot = Simulation.WARM_UP; slot < slots.length; slot++) {
      costs = placements.afterMoves(costs, cluster);
      for (int index = 0; index < costs.length; index++) {
        costs[index] += cluster.cost(cluster.usage(placements.tuple(index), slots[slot]));
      }
    }
    return DoubleStream.of(costs).map(sum -> sum / (slots.length - Simulation.WARM_UP)).min();
  }
}
