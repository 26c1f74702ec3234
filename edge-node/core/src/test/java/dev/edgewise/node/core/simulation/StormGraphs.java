package dev.edgewise.node.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.Durations;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Random;

/**
 * The graphs of jobs in a {@link Storm}. Each job is sent once its home has taken those before it.
 */
final class StormGraphs {
  private static final long SECOND = 1_000_000;

  private final SimFleet fleet;
  private final Random random;
  private final List<String> ids = new ArrayList<>();

  StormGraphs(SimFleet fleet, Random random) {
    this.fleet = fleet;
    this.random = random;
  }

  void plan(List<SimNode> nodes, long lengthMicros) {
    for (int graph = random.nextInt(3); graph >= 0; graph--) {
      List<JobSpec> steps = new ArrayList<>();
      for (int count = 2 + random.nextInt(6); steps.size() < count; ) {
        steps.add(step("graph-" + graph + "-" + steps.size(), steps));
      }
      SimNode home = nodes.get(random.nextInt(nodes.size()));
      fleet.time.after(random.nextLong(lengthMicros / 2), () -> send(home, steps.iterator()));
    }
  }

  private JobSpec step(String id, List<JobSpec> earlier) {
    JobSpec.Builder job =
        SimDriver.job(
                id, Durations.ofMicros(1 + random.nextLong(SECOND)), random.nextInt(8) == 0 ? 1 : 0)
            .retries(random.nextInt(3))
            .weight(1 + random.nextInt(10))
            .output("out");
    for (JobSpec other : earlier) {
      switch (random.nextInt(4)) {
        case 0 -> job.after(other.id());
        case 1 -> job.input(JobInput.outputOf(other.id(), other.id(), "out"));
        default -> {}
      }
    }
    return job.build();
  }

  /** A client that meets a refusal, or no answer, sends no more. */
  private void send(SimNode home, Iterator<JobSpec> steps) {
    JobSpec job = steps.next();
    home.submit(
        job,
        status -> {
          assertThat(status).isIn(202, 400, 429, 503);
          if (status == 202) {
            ids.add(job.id());
            if (steps.hasNext()) {
              fleet.time.after(random.nextLong(SECOND / 2), () -> send(home, steps));
            }
          }
        });
  }

  /** Returns how many jobs started that had waited for another. */
  int released() {
    return (int)
        ids.stream()
            .filter(id -> !fleet.starts(id).isEmpty())
            .map(id -> fleet.promises.homeOf(id).disk.job(id))
            .filter(job -> job != null && !job.spec().prerequisites().isEmpty())
            .count();
  }
}
