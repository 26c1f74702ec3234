package dev.edgewise.learning.consolidation;

import static dev.edgewise.learning.consolidation.DemandForecast.HORIZON;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A placement that is being changed move by move, with its expected cost over the horizon if
 * nothing moves afterwards. Moves can be taken back, so that a series of them can be tried out.
 */
final class TrialPlacement {
  final DemandForecast forecast;
  private final Cluster cluster;
  private final int[] placement;
  private final List<Move> moves = new ArrayList<>();
  private final List<List<Integer>> residents = new ArrayList<>();
  private final long[] memoryUsed;
  private final double[][] means;
  private final double[][] variances;

  /** Each host's cost if it is awake, and its excess demand, both summed over the horizon. */
  private final double[] costs;

  private final double[] risks;

  TrialPlacement(DemandForecast forecast, int[] start) {
    this.forecast = forecast;
    cluster = forecast.cluster;
    placement = start.clone();
    int hosts = cluster.hosts().size();
    memoryUsed = new long[hosts];
    means = new double[hosts][HORIZON];
    variances = new double[hosts][HORIZON];
    costs = new double[hosts];
    risks = new double[hosts];
    for (int host = 0; host < hosts; host++) {
      residents.add(new ArrayList<>());
    }
    for (int vm = 0; vm < placement.length; vm++) {
      residents.get(placement[vm]).add(vm);
      add(vm, placement[vm], 1);
    }
    IntStream.range(0, hosts).forEach(this::appraise);
  }

  int hostOf(int vm) {
    return placement[vm];
  }

  List<Integer> on(int host) {
    return List.copyOf(residents.get(host));
  }

  int count(int host) {
    return residents.get(host).size();
  }

  IntStream hosts() {
    return IntStream.range(0, costs.length);
  }

  IntStream awake() {
    return hosts().filter(host -> count(host) > 0);
  }

  double mean(int host, int slot) {
    return means[host][slot];
  }

  double variance(int host, int slot) {
    return variances[host][slot];
  }

  double risk(int host) {
    return risks[host];
  }

  /** Returns the first few of the hosts, by the capacity that they can be trusted to have spare. */
  int[] roomiest(IntStream hosts, int most) {
    return Ranking.first(
        hosts,
        host ->
            means[host][0]
                + Math.sqrt(Math.max(0, variances[host][0]))
                - cluster.hosts().get(host).capacity(),
        most);
  }

  boolean allows(int vm, int host) {
    Vm moved = cluster.vms().get(vm);
    return host != placement[vm]
        && !moved.pinned()
        && moved.memory() <= cluster.hosts().get(host).memory() - memoryUsed[host];
  }

  /** Returns what the VM would add to the cost of another host, taken to be awake already. */
  double costOfJoining(int vm, int host) {
    return costWith(vm, host, 1) - costs[host];
  }

  /** Returns what the VM's host would save without it, if that host stayed awake. */
  double gainOfLeaving(int vm) {
    return costs[placement[vm]] - costWith(vm, placement[vm], -1);
  }

  /** Returns the cost of the moves so far and of the hosts that they leave awake. */
  double cost() {
    return awake().mapToDouble(host -> costs[host]).sum() + moves.size() * cluster.moveCost();
  }

  /** Returns what the next slot is expected to use. */
  Cluster.Usage nextSlot() {
    double watts = 0;
    double shortage = 0;
    for (int index = 0; index < costs.length; index++) {
      Host host = cluster.hosts().get(index);
      double excess = DemandForecast.excess(host, means[index][0], variances[index][0]);
      watts += count(index) > 0 ? host.watts(means[index][0] - excess) : host.sleepWatts();
      shortage += excess / host.capacity();
    }
    return new Cluster.Usage(watts, shortage, (int) awake().count());
  }

  int moveCount() {
    return moves.size();
  }

  List<Move> movesSince(int count) {
    return List.copyOf(moves.subList(count, moves.size()));
  }

  void move(int vm, int host) {
    moves.add(new Move(vm, placement[vm], host));
    shift(vm, host);
  }

  /** Takes back all moves but the first {@code count}. */
  void rewind(int count) {
    while (moves.size() > count) {
      Move last = moves.remove(moves.size() - 1);
      shift(last.vm(), last.from());
    }
  }

  private void shift(int vm, int to) {
    int from = placement[vm];
    placement[vm] = to;
    residents.get(from).remove(Integer.valueOf(vm));
    residents.get(to).add(vm);
    add(vm, from, -1);
    add(vm, to, 1);
    appraise(from);
    appraise(to);
  }

  private void add(int vm, int host, int sign) {
    memoryUsed[host] += sign * cluster.vms().get(vm).memory();
    for (int slot = 0; slot < HORIZON; slot++) {
      means[host][slot] += sign * forecast.means[vm][slot];
      variances[host][slot] += sign * forecast.variances[vm][slot];
    }
  }

  private void appraise(int index) {
    Host host = cluster.hosts().get(index);
    costs[index] = 0;
    risks[index] = 0;
    for (int slot = 0; slot < HORIZON; slot++) {
      double mean = means[index][slot];
      double variance = variances[index][slot];
      costs[index] += DemandForecast.weight(slot) * forecast.cost(host, mean, variance);
      risks[index] += DemandForecast.weight(slot) * DemandForecast.excess(host, mean, variance);
    }
  }

  private double costWith(int vm, int index, int sign) {
    Host host = cluster.hosts().get(index);
    double cost = 0;
    for (int slot = 0; slot < HORIZON; slot++) {
      cost +=
          DemandForecast.weight(slot)
              * forecast.cost(
                  host,
                  means[index][slot] + sign * forecast.means[vm][slot],
                  variances[index][slot] + sign * forecast.variances[vm][slot]);
    }
    return cost;
  }
}
