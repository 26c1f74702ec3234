package dev.edgewise.node.drivers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.GangPosition;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.model.run.RunLocation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DeviceVariablesTest {
  private static final String CUDA = "CUDA_VISIBLE_DEVICES";
  private static final String THREADS = "OMP_NUM_THREADS";
  private static final RunId RUN = new RunId("home", 1, 1);

  private final JobSpec.Builder job = JobSpec.command("train");

  @Test
  void workersWithSeveralGpusEachSeeOnlyTheirOwn() {
    job.workers(2).gpus(2).env(CUDA, "0,1,2,3").env("ROCR_VISIBLE_DEVICES", "3");

    assertThat(of(worker(0, 0, 1, 2, 3), true))
        .isEqualTo(Map.of(CUDA, "0,1", "CUDA_DEVICE_ORDER", "PCI_BUS_ID", THREADS, "1"));
    assertThat(of(worker(1, 0, 1, 2, 3), true)).containsEntry(CUDA, "2,3");
  }

  @Test
  void workerWithOneGpuFindsItAtItsLocalRank() {
    job.workers(2).gpus(1);

    assertThat(of(worker(1, 5, 7), true)).containsEntry(CUDA, "5,7");
  }

  @Test
  void threadsFollowTheJobsEnvThenItsCpusThenItsNeighbours() {
    assertThat(of(null, false)).isEmpty();
    job.workers(2);
    assertThat(of(worker(0, 0), false)).isEqualTo(Map.of(CUDA, ""));
    assertThat(of(worker(0, 0, 1), false)).containsEntry(THREADS, "1");
    job.workers(null).cpus(3);
    assertThat(of(null, false)).isEqualTo(Map.of(THREADS, "3"));
    job.env(THREADS, "8");
    assertThat(of(null, false)).isEqualTo(Map.of(THREADS, "8"));
  }

  private static GangPosition worker(int rank, Integer... nodeDevices) {
    return new GangPosition(
        RUN, rank, 0, rank, List.of(nodeDevices), new RunLocation("north", RUN), null);
  }

  private Map<String, String> of(GangPosition position, boolean nodeHasGpus) {
    JobSpec spec = job.build();
    Map<String, String> variables = new HashMap<>(spec.env());
    DeviceVariables.addTo(
        variables, new Assignment(RUN, "default", spec, 1, position), nodeHasGpus);
    return variables;
  }
}
