package dev.edgewise.loadtests.jobs;

import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.simulation.Simulation;
import dev.edgewise.loadtests.report.Chart;
import java.util.ArrayList;
import java.util.List;

/** The start of a policy's schedule, to draw. */
public final class Opening {
  private static final int JOBS = 150;
  private static final int MAX_RUNS = 2_000;

  private Opening() {}

  /** Draws the first of the replay's policies. */
  public static Chart of(JobReplay replay, Instance instance) {
    Simulation.Settings settings =
        new Simulation.Settings(replay.policies().get(0), replay.speed(), replay.fairness());
    List<Chart.Run> runs = new ArrayList<>();
    Simulation.run(
        instance,
        settings,
        piece -> {
          if (piece.job() < JOBS && runs.size() < MAX_RUNS) {
            runs.add(
                new Chart.Run(
                    piece.server(),
                    instance.jobs().get(piece.job()).id(),
                    replay.speed().ticks(piece.start()).doubleValue(),
                    replay.speed().ticks(piece.end()).doubleValue()));
          }
        },
        jobs -> {});
    return new Chart.Timeline(
        "The first %d jobs under %s, by tick"
            .formatted(Math.min(JOBS, instance.jobs().size()), settings.policy().label()),
        instance.servers().stream().map(Server::id).toList(),
        runs);
  }
}
