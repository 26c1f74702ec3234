package dev.edgewise.benchmarks.consolidation;

import dev.edgewise.learning.consolidation.Cluster;
import dev.edgewise.learning.consolidation.Host;
import dev.edgewise.learning.consolidation.Simulation;
import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Searches for a cheap schedule of unit VMs on equal hosts with all demand known, paying for moves
 * and under their cap. Each VM in turn takes its cheapest path through the slots, with the others
 * left on theirs. The optimum costs at most what this finds.
 */
final class OfflineSearch {
  private static final int PASSES = 20;

  /** Hosts are wanted for the mean demand of the slots this near. */
  private static final int REACH = 6;

  private final Cluster cluster;
  private final Host host;
  private final double[][] slots;
  private final int[][] placements;
  private final double[][] loads;
  private final int[] moves;
  private final int[] wanted;

  /** No VM gains by leaving a surplus host that others keep awake, so each pays a rising rent. */
  private double rent;

  private OfflineSearch(Cluster cluster, double[][] slots, int[] start, double spare) {
    this.cluster = cluster;
    this.host = cluster.hosts().get(0);
    this.slots = slots;
    placements = new int[slots.length][];
    Arrays.setAll(placements, slot -> start.clone());
    loads = new double[slots.length][cluster.hosts().size()];
    moves = new int[slots.length];
    wanted = new int[slots.length];
    Arrays.setAll(wanted, slot -> (int) Math.ceil(hostsFilledAround(slot) + spare));
    IntStream.range(0, start.length).forEach(vm -> count(vm, 1));
  }

  /** Returns each slot's placement, aiming to keep that many hosts' capacity spare. */
  static int[][] schedule(Cluster cluster, double[][] slots, int[] start, double spare) {
    OfflineSearch search = new OfflineSearch(cluster, slots, start, spare);
    for (int pass = 0; pass < PASSES; pass++) {
      search.rent = search.host.wakingWatts() * Math.pow((pass + 1.0) / PASSES, 2);
      for (int vm = 0; vm < start.length; vm++) {
        search.count(vm, -1);
        search.reroute(vm);
        search.count(vm, 1);
      }
    }
    return search.placements;
  }

  private double hostsFilledAround(int slot) {
    return IntStream.range(Math.max(0, slot - REACH), Math.min(slots.length, slot + REACH + 1))
        .mapToDouble(near -> DoubleStream.of(slots[near]).sum() / host.capacity())
        .average()
        .orElseThrow();
  }

  private void count(int vm, int sign) {
    for (int slot = Simulation.WARM_UP; slot < slots.length; slot++) {
      loads[slot][placements[slot][vm]] += sign * slots[slot][vm];
      moves[slot] += placements[slot][vm] == placements[slot - 1][vm] ? 0 : sign;
    }
  }

  private void reroute(int vm) {
    int start = placements[0][vm];
    int hosts =
        Math.max(
            start + 1, Math.min(cluster.hosts().size(), IntStream.of(wanted).max().orElseThrow()));
    double[] costs = new double[hosts];
    Arrays.setAll(costs, at -> at == start ? 0 : Double.POSITIVE_INFINITY);
    int[][] cameFrom = new int[slots.length][hosts];
    for (int slot = Simulation.WARM_UP; slot < slots.length; slot++) {
      int cheapest = cheapest(costs);
      double moving =
          moves[slot] < cluster.maxMoves()
              ? costs[cheapest] + cluster.moveCost()
              : Double.POSITIVE_INFINITY;
      for (int at = 0; at < hosts; at++) {
        cameFrom[slot][at] = moving < costs[at] ? cheapest : at;
        costs[at] = Math.min(moving, costs[at]) + addedCost(vm, slot, at);
      }
    }
    int at = cheapest(costs);
    for (int slot = slots.length - 1; slot >= Simulation.WARM_UP; slot--) {
      placements[slot][vm] = at;
      at = cameFrom[slot][at];
    }
  }

  private double addedCost(int vm, int slot, int at) {
    double over = loads[slot][at] - host.capacity();
    double unserved = Math.max(0, over + slots[slot][vm]) - Math.max(0, over);
    double price = cluster.shortagePenalty() - (host.peakWatts() - host.idleWatts());
    return price * unserved / host.capacity() + (at < wanted[slot] ? 0 : rent);
  }

  private static int cheapest(double[] costs) {
    int cheapest = 0;
    for (int at = 1; at < costs.length; at++) {
      cheapest = costs[at] < costs[cheapest] ? at : cheapest;
    }
    return cheapest;
  }
}
