package dev.edgewise.loadtests.jobs;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.simulation.Outcome;
import dev.edgewise.algorithms.ondisc.simulation.Piece;
import dev.edgewise.algorithms.ondisc.simulation.Simulation;
import dev.edgewise.algorithms.ondisc.simulation.Speed;
import dev.edgewise.loadtests.report.Chart;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Progress;
import dev.edgewise.tables.output.CsvOutput;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/**
 * Runs several policies on one workload.
 *
 * @param fairness the share that OnDisc gives each server's oldest job
 */
public record JobReplay(List<Policy> policies, Speed speed, double fairness) {
  private static final int DRAWN_JOBS = 150;
  private static final int MAX_DRAWN_RUNS = 2_000;

  public JobReplay {
    policies = policies.stream().distinct().toList();
    if (!(fairness >= 0 && fairness < 1)) {
      throw new BadInputException("--fairness must be at least 0 and below 1, not " + fairness);
    }
  }

  /**
   * Compares the policies, and the observed cost if the workload has one.
   *
   * @param schedule gets the pieces of each policy in turn
   */
  public ReplayResult run(
      Workload workload, CostBounds bounds, Consumer<Piece> schedule, Progress progress) {
    Instance instance = workload.instance();
    List<PolicyResult> rows = new ArrayList<>();
    for (Policy policy : policies) {
      Simulation.Settings settings = new Simulation.Settings(policy, speed, fairness);
      String stage = "running " + policy.label();
      Outcome outcome =
          Simulation.run(
              instance,
              settings,
              schedule,
              jobs -> progress.report(stage, jobs, instance.jobs().size()));
      rows.add(PolicyResult.of(policy.label(), speed, outcome, bounds));
    }
    if (workload.observedCost() != null) {
      rows.add(PolicyResult.ofCost("observed", workload.observedCost(), bounds));
    }
    return ReplayResult.of(workload, bounds, rows, speed, fairness);
  }

  /** Writes one row for each uninterrupted piece, having sorted them by start. */
  public void writeSchedule(List<Piece> pieces, Instance instance, Writer out) throws IOException {
    pieces.sort(
        Comparator.comparingLong(Piece::start)
            .thenComparingInt(Piece::server)
            .thenComparingInt(Piece::job));
    try (CsvOutput csv = new CsvOutput(out, "job", "server", "start", "end")) {
      for (Piece piece : pieces) {
        csv.row(
            instance.jobs().get(piece.job()).id(),
            instance.servers().get(piece.server()).id(),
            speed.ticks(piece.start()),
            speed.ticks(piece.end()));
      }
    }
  }

  /** Draws the start of the first policy's schedule. */
  public Chart timeline(Instance instance) {
    Simulation.Settings settings = new Simulation.Settings(policies.get(0), speed, fairness);
    List<Chart.Run> runs = new ArrayList<>();
    Simulation.run(
        instance,
        settings,
        piece -> {
          if (piece.job() < DRAWN_JOBS && runs.size() < MAX_DRAWN_RUNS) {
            runs.add(
                new Chart.Run(
                    piece.server(),
                    instance.jobs().get(piece.job()).id(),
                    speed.ticks(piece.start()).doubleValue(),
                    speed.ticks(piece.end()).doubleValue()));
          }
        },
        jobs -> {});
    return new Chart.Timeline(
        "The first %d jobs under %s, by tick"
            .formatted(Math.min(DRAWN_JOBS, instance.jobs().size()), settings.policy().label()),
        instance.servers().stream().map(Server::id).toList(),
        runs);
  }
}
