package dev.edgewise.learning.consolidation;

import java.util.List;
import java.util.stream.IntStream;

/** The baseline that packs once, by first fit decreasing, and never moves anything. */
public final class StaticPacking implements Policy {
  private static final double FILL = 0.8;

  /** Fills hosts to 80%. A VM that fits nowhere goes to the host with the most room. */
  static int[] pack(Cluster cluster, double[] utilisation) {
    double[] room = cluster.hosts().stream().mapToDouble(host -> FILL * host.capacity()).toArray();
    int[] placement = new int[utilisation.length];
    IntStream vms = IntStream.range(0, placement.length);
    for (int vm : Ranking.all(vms, vm -> -cluster.demand(vm, utilisation))) {
      double demand = cluster.demand(vm, utilisation);
      placement[vm] =
          IntStream.range(0, room.length)
              .filter(host -> demand <= room[host] + 1e-9)
              .findFirst()
              .orElseGet(() -> Ranking.least(IntStream.range(0, room.length), host -> -room[host]));
      room[placement[vm]] -= demand;
    }
    return placement;
  }

  @Override
  public void observe(double[] utilisation) {}

  @Override
  public List<Move> decide(int[] placement) {
    return List.of();
  }
}
