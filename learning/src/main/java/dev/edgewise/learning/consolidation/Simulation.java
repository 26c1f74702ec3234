package dev.edgewise.learning.consolidation;

import java.util.List;

/**
 * Runs a policy on recorded demand. It watches the warm-up slots free of charge. Every policy then
 * starts from the same packing of their means, and moves before it sees each slot's demand.
 */
public final class Simulation {
  public static final int WARM_UP = 12;

  /** Means over the charged slots. Shortage is in hosts' capacities, summed over the hosts. */
  public record Outcome(double cost, double watts, double shortage, double moves, double awake) {}

  /** Hears of each charged slot, and the moves that were made before it. */
  public interface Observer {
    void slot(int slot, List<Move> moves);
  }

  private final Cluster cluster;
  private final double[][] slots;

  /** Takes each VM's utilisation by slot, for more slots than the warm-up, and does not copy it. */
  public Simulation(Cluster cluster, double[][] slots) {
    this.cluster = cluster;
    this.slots = slots;
  }

  public int[] start() {
    double[] means = new double[cluster.vms().size()];
    for (int slot = 0; slot < WARM_UP; slot++) {
      for (int vm = 0; vm < means.length; vm++) {
        means[vm] += slots[slot][vm] / WARM_UP;
      }
    }
    return StaticPacking.pack(cluster, means);
  }

  public Outcome run(Policy policy, Observer observer) {
    for (int slot = 0; slot < WARM_UP; slot++) {
      policy.observe(slots[slot]);
    }
    int[] placement = start();
    double watts = 0;
    double shortage = 0;
    double moved = 0;
    double awake = 0;
    for (int slot = WARM_UP; slot < slots.length; slot++) {
      List<Move> moves = policy.decide(placement);
      apply(moves, placement);
      Cluster.Usage usage = cluster.usage(placement, slots[slot]);
      watts += usage.watts();
      shortage += usage.shortage();
      moved += moves.size();
      awake += usage.awake();
      policy.observe(slots[slot]);
      observer.slot(slot, moves);
    }
    double cost = watts + cluster.shortagePenalty() * shortage + cluster.moveCost() * moved;
    int charged = slots.length - WARM_UP;
    return new Outcome(
        cost / charged, watts / charged, shortage / charged, moved / charged, awake / charged);
  }

  private void apply(List<Move> moves, int[] placement) {
    if (moves.size() > cluster.maxMoves()) {
      throw new IllegalStateException(moves.size() + " moves exceed the cap");
    }
    for (Move move : moves) {
      if (placement[move.vm()] != move.from() || move.from() == move.to()) {
        throw new IllegalStateException("impossible: " + move);
      }
      placement[move.vm()] = move.to();
    }
  }
}
