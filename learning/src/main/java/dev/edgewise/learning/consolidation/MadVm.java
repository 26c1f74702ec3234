package dev.edgewise.learning.consolidation;

import java.util.List;
import java.util.stream.Stream;

/** Learns each VM's chain from nothing, and leaves each slot's moves to the {@link Planner}. */
public final class MadVm implements Policy {
  private final Cluster cluster;
  private final List<DemandModel> models;
  private final Drift drift = new Drift();

  public MadVm(Cluster cluster) {
    this.cluster = cluster;
    this.models = Stream.generate(DemandModel::new).limit(cluster.vms().size()).toList();
  }

  @Override
  public void observe(double[] utilisation) {
    for (int vm = 0; vm < utilisation.length; vm++) {
      models.get(vm).observe(utilisation[vm], drift);
    }
    drift.endSlot();
  }

  @Override
  public List<Move> decide(int[] placement) {
    return Planner.plan(
            cluster, models.stream().map(DemandModel::chain).toList(), drift.weight(), placement)
        .moves();
  }
}
