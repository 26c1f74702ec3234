package dev.edgewise.node.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Pipeline;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.api.internal.format.Tags;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.Queries;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/**
 * The graphs of jobs in a {@link Storm}. Some are sent whole, and others job by job. Some are
 * cancelled in part, or run again.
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
      Pipeline pipeline = new Pipeline("graph-" + graph, steps);
      boolean whole = random.nextBoolean();
      long at = random.nextLong(lengthMicros / 2);
      fleet.time.after(
          at, whole ? () -> send(home, pipeline) : () -> send(home, pipeline.jobs().iterator()));
      String target =
          steps.get(random.nextInt(steps.size())).id()
              + (random.nextBoolean() ? "" : "." + random.nextInt(4));
      if (random.nextInt(3) == 0) {
        fleet.time.after(
            at + random.nextLong(4 * SECOND),
            () -> home.tell(new Queries.CancelJob("default", target)));
      }
      JobFilter its =
          new JobFilter(
              "default",
              null,
              Long.MAX_VALUE,
              1,
              new JobFilter.Criteria(List.of(), Map.of(Tags.PIPELINE, pipeline.name()), null));
      for (int reruns = random.nextInt(3); reruns > 0; reruns--) {
        fleet.time.after(
            at + random.nextLong(lengthMicros / 2),
            () -> home.tell(new Queries.RerunJobs(its, List.of())));
      }
    }
  }

  private JobSpec step(String id, List<JobSpec> earlier) {
    JobSpec.Builder job =
        SimDriver.job(
                id, Durations.ofMicros(1 + random.nextLong(SECOND)), random.nextInt(8) == 0 ? 1 : 0)
            .retries(random.nextInt(3))
            .weight(1 + random.nextInt(10))
            .output("out");
    if (random.nextInt(3) == 0) {
      job.array("0-" + random.nextInt(5))
          .parallel(random.nextBoolean() ? null : 1 + random.nextInt(2));
    }

    for (JobSpec other : earlier) {
      switch (random.nextInt(4)) {
        case 0 ->
            job.after(
                other.array() != null && random.nextBoolean() ? other.id() + ".0" : other.id());
        case 1 ->
            job.input(
                JobInput.outputOf(other.id(), other.id(), "out")
                    .withEach(!job.build().hasTasks() && random.nextInt(3) == 0));
        default -> {}
      }
    }
    return job.build();
  }

  private void send(SimNode home, Pipeline pipeline) {
    home.submit(
        pipeline,
        status -> {
          // A pipeline may have more steps than its home can ever hold.
          assertThat(status).isIn(202, 413, 429, 503);
          if (status == 202) {
            pipeline.jobs().forEach(job -> ids.add(job.id()));
          }
        });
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

  /** Returns how many jobs were run again. */
  int reruns() {
    return (int)
        fleet.nodes().stream()
            .flatMap(node -> node.disk.jobs().stream())
            .filter(job -> job.history().rerunAs() != null)
            .count();
  }

  /** Returns how many jobs started that had waited for another. */
  int released() {
    return (int)
        ids.stream()
            .filter(id -> !fleet.starts(id).isEmpty())
            .flatMap(
                id -> Stream.ofNullable(fleet.promises.homeOf(id)).map(home -> home.disk.job(id)))
            .filter(job -> !job.spec().prerequisites().isEmpty())
            .count();
  }
}
