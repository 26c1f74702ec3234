package dev.edgewise.node.drivers;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.GangPosition;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The variables that tell a command which GPUs, and how many cores, are its own. */
final class DeviceVariables {
  private static final String CUDA = "CUDA_VISIBLE_DEVICES";
  private static final String ROCR = "ROCR_VISIBLE_DEVICES";

  // AMD's HIP follows CUDA's variable too. Any of these would override it or renumber its indices.
  private static final List<String> AMD =
      List.of(ROCR, "HIP_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL");

  private DeviceVariables() {}

  /** Adds them to the job's own variables, which may choose its threads but not its GPUs. */
  static void addTo(Map<String, String> variables, Assignment assignment, boolean nodeHasGpus) {
    JobSpec job = assignment.spec();
    GangPosition position = assignment.position();
    // Like torchrun, it keeps workers that share a node from each starting a thread for every core.
    if (job.cpus() != null || (position != null && position.localWorldSize(job) > 1)) {
      variables.putIfAbsent("OMP_NUM_THREADS", Integer.toString(job.slotsEach()));
    }
    if (nodeHasGpus) {
      variables.keySet().removeAll(AMD);
      // CUDA would otherwise number the fastest first, and nvidia-smi numbers them by bus.
      variables.put("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
      variables.put(CUDA, listed(visibleTo(assignment).stream()));
      if (position == null) {
        variables.put(ROCR, "");
      }
    } else if (position != null) {
      variables.put(CUDA, "");
    }
  }

  /** Returns the GPUs that an attempt may see, on a node that has some. */
  static List<Integer> visibleTo(Assignment assignment) {
    GangPosition position = assignment.position();
    if (position == null) {
      return List.of();
    }
    // A program written for torchrun picks its one GPU by LOCAL_RANK, so it must see its
    // neighbours'.
    JobSpec job = assignment.spec();
    return job.devicesEach() == 1 ? position.nodeDevices() : position.ownDevices(job);
  }

  /** For a sandbox or container that shows only these GPUs, which CUDA then numbers from 0. */
  static void renumber(Map<String, String> variables, List<Integer> gpus) {
    List<Integer> alongTheBus = gpus.stream().sorted().toList();
    variables.put(CUDA, listed(gpus.stream().map(alongTheBus::indexOf)));
  }

  static String listed(Stream<Integer> gpus) {
    return gpus.map(String::valueOf).collect(Collectors.joining(","));
  }
}
