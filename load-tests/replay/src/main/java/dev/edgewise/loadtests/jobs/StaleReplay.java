package dev.edgewise.loadtests.jobs;

import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.simulation.Outcome;
import dev.edgewise.algorithms.ondisc.simulation.Speed;
import dev.edgewise.loadtests.stale.Conditions;
import dev.edgewise.loadtests.stale.DispatchRule;
import dev.edgewise.loadtests.stale.StaleFleet;
import dev.edgewise.tables.input.Progress;
import java.util.ArrayList;
import java.util.List;

/** Runs several ways to dispatch on one workload, with imperfect knowledge. */
public record StaleReplay(List<DispatchRule> policies, Conditions conditions) {
  public ReplayResult run(Workload workload, CostBounds bounds, Progress progress) {
    Instance instance = workload.instance();
    List<PolicyResult> rows = new ArrayList<>();
    for (DispatchRule policy : policies) {
      String stage = "running " + policy.label();
      Outcome outcome =
          StaleFleet.run(
              instance,
              conditions,
              policy,
              jobs -> progress.report(stage, jobs, instance.jobs().size()));
      rows.add(PolicyResult.of(policy.label(), StaleFleet.STEPS, outcome, bounds));
    }
    String assumes =
        (workload.assumes() == null ? "" : workload.assumes() + " Also, ") + conditions.describe();
    return ReplayResult.of(
        new Workload(instance, workload.skipped(), workload.tick(), assumes, null),
        bounds,
        rows,
        Speed.ONE,
        0);
  }
}
