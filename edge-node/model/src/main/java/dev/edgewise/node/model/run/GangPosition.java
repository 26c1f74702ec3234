package dev.edgewise.node.model.run;

import dev.edgewise.api.JobSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One worker's place in a gang.
 *
 * @param gang the run of the whole gang, as its home knows it
 * @param nodeRank the place of its node among the gang's, from 0
 * @param nodeDevices the gang's devices on this node, in the order of its workers there
 * @param leader rank 0, whose node keeps the barrier
 * @param master null while its devices are only reserved; with it, the worker may start
 */
public record GangPosition(
    RunId gang,
    int rank,
    int nodeRank,
    int localRank,
    List<Integer> nodeDevices,
    RunLocation leader,
    @Nullable Rendezvous master) {
  /** Where the other workers reach rank 0. */
  public record Rendezvous(String host, int port) {}

  /** Returns how many of the gang's workers are on this node. */
  public int localWorldSize(JobSpec job) {
    return nodeDevices.size() / job.devicesEach();
  }

  public List<Integer> ownDevices(JobSpec job) {
    return nodeDevices.subList(localRank * job.devicesEach(), (localRank + 1) * job.devicesEach());
  }

  /** Returns the place of a gang of one that has no controller. Its node fills in the rest. */
  public static GangPosition alone(
      RunLocation run, List<Integer> devices, @Nullable Rendezvous master) {
    return new GangPosition(run.id(), 0, 0, 0, devices, run, master);
  }
}
