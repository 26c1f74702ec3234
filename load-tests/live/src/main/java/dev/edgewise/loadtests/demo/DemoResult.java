package dev.edgewise.loadtests.demo;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.offline.SplitReplay;
import dev.edgewise.algorithms.ondisc.simulation.Outcome;
import dev.edgewise.algorithms.ondisc.simulation.Simulation;
import dev.edgewise.algorithms.ondisc.simulation.Speed;
import dev.edgewise.loadtests.jobs.CostBounds;
import dev.edgewise.loadtests.jobs.PolicyResult;
import dev.edgewise.loadtests.jobs.RatioSplit;
import dev.edgewise.loadtests.jobs.ReplayResult;
import dev.edgewise.loadtests.jobs.Workload;
import dev.edgewise.loadtests.report.Chart;
import dev.edgewise.loadtests.report.Reportable;
import dev.edgewise.tables.output.TextTable;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the demo measured. In JSON it is a replay's result with more fields.
 *
 * @param live more on each policy
 * @param emulated what was not real, in words
 */
public record DemoResult(
    @JsonUnwrapped ReplayResult comparison,
    List<Details> live,
    Outage outage,
    CloudBurst spill,
    List<String> emulated)
    implements Reportable {

  /**
   * Where one policy's jobs ran, and how often they were paused.
   *
   * @param replayRatio its ratio in a replay of the same plan, with no overhead and no stale news
   */
  public record Details(
      String name,
      Map<String, Long> jobsPerNode,
      long preemptions,
      @Nullable BigDecimal replayRatio) {}

  static DemoResult of(
      DemoPlan plan,
      Map<Policy, List<LiveRun.Sample>> samples,
      CostBounds bound,
      Outage outage,
      CloudBurst spill) {
    Instance instance = plan.instance();
    List<PolicyResult> rows = new ArrayList<>();
    List<Details> details = new ArrayList<>();
    samples.forEach(
        (policy, run) -> {
          long[] responses = run.stream().mapToLong(LiveRun.Sample::responseMs).toArray();
          Outcome outcome = Outcome.of(instance, Speed.ONE, responses, 0);
          Simulation.Settings settings =
              new Simulation.Settings(policy, Speed.ONE, DemoSite.FAIRNESS, plan.sizes());
          SplitReplay replay = SplitReplay.run(instance, settings);
          Map<String, Long> observed = Map.of(Job.Description.NONE.tenant(), outcome.cost());
          rows.add(
              PolicyResult.of(policy.label(), Speed.ONE, outcome, bound)
                  .with(RatioSplit.of(replay.explain(observed), BigDecimal::valueOf, bound)));
          details.add(
              new Details(
                  policy.label(),
                  jobsPerNode(run),
                  run.stream().mapToLong(LiveRun.Sample::preemptions).sum(),
                  bound.ratio(BigDecimal.valueOf(replay.outcome().cost()))));
        });
    String assumes = plan.estimates() ? "each job's estimate is exact." : null;
    Workload workload = new Workload(instance, plan.skipped(), "1ms", assumes, null, null);
    return new DemoResult(
        ReplayResult.of(workload, bound, rows, Speed.ONE, DemoSite.FAIRNESS, plan.sizes()),
        details,
        outage,
        spill,
        emulated(plan));
  }

  @Override
  public List<Chart> charts() {
    return comparison.charts();
  }

  @Override
  public void print(PrintWriter out) {
    comparison.print(out);
    out.println();
    TextTable<Details> table = TextTable.ofFigures(live).column("jobs per node", Details::name);
    for (DemoSite.Node node : DemoSite.NODES) {
      String title = "%s/%s (%sx)".formatted(node.site(), node.name(), node.speed());
      table.column(title, policy -> String.valueOf(policy.jobsPerNode().get(node.name())));
    }
    table
        .column("pauses", policy -> String.valueOf(policy.preemptions()))
        .column("ratio in replay", policy -> String.valueOf(policy.replayRatio()))
        .print(out);
    out.println();
    outage.print(out);
    spill.print(out);
    out.println();
    out.println(
        "Real: the node processes, event bus, TLS links, journals and preemption; timed at the client.");
    emulated.forEach(line -> out.println("Emulated: " + line + "."));
  }

  private static Map<String, Long> jobsPerNode(List<LiveRun.Sample> run) {
    Map<String, Long> jobs = new LinkedHashMap<>();
    DemoSite.NODES.forEach(node -> jobs.put(node.name(), 0L));
    run.forEach(sample -> jobs.merge(sample.node(), 1L, Long::sum));
    return jobs;
  }

  private static List<String> emulated(DemoPlan plan) {
    List<String> lines = new ArrayList<>();
    lines.add("the work, a timed wait that holds a slot for its size over the node's speed");
    lines.add("a link delay of " + DemoSite.LINK_DELAY_MS + "ms each way between nodes");
    lines.add("the cut, by a port forwarder between the sites that hangs up");
    lines.add("the cloud, whose machine is a local node process, and its price");
    lines.add("weights and homes, drawn from the seed; sizes and arrivals are scaled in time");
    if (plan.lengthened() > 0) {
      lines.add(
          "jobs under %dms were lengthened to that (%d of them)"
              .formatted(DemoPlan.LEAST_WORK_MS, plan.lengthened()));
    }
    return lines;
  }
}
