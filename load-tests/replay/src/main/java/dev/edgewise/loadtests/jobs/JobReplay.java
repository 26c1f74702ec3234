package dev.edgewise.loadtests.jobs;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.offline.SplitReplay;
import dev.edgewise.algorithms.ondisc.simulation.Piece;
import dev.edgewise.algorithms.ondisc.simulation.Simulation;
import dev.edgewise.algorithms.ondisc.simulation.SizeKnowledge;
import dev.edgewise.algorithms.ondisc.simulation.Speed;
import dev.edgewise.loadtests.report.Chart;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Progress;
import dev.edgewise.tables.output.CsvOutput;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/**
 * Runs several policies on one workload.
 *
 * @param fairness the share that OnDisc gives each server's oldest job
 */
public record JobReplay(List<Policy> policies, Speed speed, double fairness, SizeKnowledge sizes) {
  static final String OBSERVED = "observed";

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
      String stage = "running " + policy.label();
      SplitReplay run =
          SplitReplay.run(
              instance,
              settings(policy),
              schedule,
              jobs -> progress.report(stage, jobs, instance.jobs().size()));
      rows.add(
          PolicyResult.of(policy.label(), speed, run.outcome(), bounds)
              .with(RatioSplit.of(run.tenants(), speed::ticks, bounds)));
    }
    if (workload.observedCost() != null) {
      PolicyResult observed = PolicyResult.ofCost(OBSERVED, workload.observedCost(), bounds);
      LiveTraffic live = workload.live();
      rows.add(live == null ? observed : observed.with(split(live, instance, bounds)));
    }
    return ReplayResult.of(workload, bounds, rows, speed, fairness, sizes);
  }

  private static RatioSplit split(LiveTraffic live, Instance instance, CostBounds bounds) {
    SplitReplay replay = SplitReplay.run(instance, live.settings());
    return RatioSplit.of(replay.explain(live.costByTenant()), BigDecimal::valueOf, bounds);
  }

  private Simulation.Settings settings(Policy policy) {
    return new Simulation.Settings(policy, speed, fairness, sizes);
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
    return ScheduleChart.draw(instance, settings(policies.get(0)));
  }
}
