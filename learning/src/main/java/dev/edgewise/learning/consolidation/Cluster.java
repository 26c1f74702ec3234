package dev.edgewise.learning.consolidation;

import java.util.Collections;
import java.util.List;

/**
 * Hosts, VMs and what a slot costs. Costs are in watts for one slot. A placement is an array with
 * each VM's host, and a host without VMs sleeps.
 *
 * @param shortagePenalty the cost of demand that exceeds a host by its whole capacity
 * @param maxMoves the most migrations in one slot
 */
public record Cluster(
    List<Host> hosts, List<Vm> vms, double shortagePenalty, double moveCost, int maxMoves) {
  public static final double SHORTAGE_PENALTY = 2_500;
  public static final double MOVE_COST = 20;

  /** What a slot used. Shortage is in hosts' capacities, summed over the hosts. */
  public record Usage(double watts, double shortage, int awake) {}

  /** Returns equal hosts and unit VMs at the default costs, of which 2% may move in a slot. */
  public static Cluster standard(int vms, int hosts, double capacity) {
    return new Cluster(
        Collections.nCopies(hosts, Host.standard(capacity)),
        Collections.nCopies(vms, Vm.UNIT),
        SHORTAGE_PENALTY,
        MOVE_COST,
        Math.max(1, vms / 50));
  }

  Usage usage(int[] placement, double[] utilisation) {
    double[] loads = new double[hosts.size()];
    boolean[] used = new boolean[hosts.size()];
    for (int vm = 0; vm < placement.length; vm++) {
      loads[placement[vm]] += demand(vm, utilisation);
      used[placement[vm]] = true;
    }
    double watts = 0;
    double shortage = 0;
    int awake = 0;
    for (int index = 0; index < loads.length; index++) {
      Host host = hosts.get(index);
      double served = Math.min(loads[index], host.capacity());
      watts += used[index] ? host.watts(served) : host.sleepWatts();
      shortage += (loads[index] - served) / host.capacity();
      awake += used[index] ? 1 : 0;
    }
    return new Usage(watts, shortage, awake);
  }

  double cost(Usage usage) {
    return usage.watts() + shortagePenalty * usage.shortage();
  }

  double demand(int vm, double[] utilisation) {
    return utilisation[vm] * vms.get(vm).size();
  }
}
