package dev.edgewise.loadtests.demo;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.simulation.Outcome;
import dev.edgewise.algorithms.ondisc.simulation.Simulation;
import dev.edgewise.algorithms.ondisc.simulation.Speed;
import dev.edgewise.loadtests.jobs.PolicyResult;
import dev.edgewise.loadtests.jobs.ReplayResult;
import dev.edgewise.loadtests.jobs.ResultPrinter;
import dev.edgewise.loadtests.jobs.Workload;
import dev.edgewise.loadtests.jobs.Yardstick;
import dev.edgewise.loadtests.output.TextTable;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What the demo measured. In JSON it is a replay's result with two more fields.
 *
 * @param live for each policy, where its jobs ran
 * @param emulated what was not real, in words
 */
public record DemoResult(
    @JsonUnwrapped ReplayResult comparison, List<Placement> live, List<String> emulated) {

  /** Where one policy's jobs ran, and how often they were paused. */
  public record Placement(String name, Map<String, Long> jobsPerNode, long preemptions) {}

  static DemoResult of(Plan plan, Map<Policy, List<LiveRun.Sample>> samples, Yardstick bound) {
    Instance instance = plan.instance();
    List<PolicyResult> rows = new ArrayList<>();
    List<Placement> placements = new ArrayList<>();
    samples.forEach(
        (policy, run) -> {
          long[] responses = run.stream().mapToLong(LiveRun.Sample::responseMs).toArray();
          Outcome outcome = Outcome.of(instance, Speed.ONE, responses, 0);
          rows.add(PolicyResult.of(Simulation.Settings.plain(policy), outcome, bound));
          placements.add(placement(policy, run));
        });
    Workload workload =
        new Workload(instance, plan.skipped(), "1ms", "each job's estimate is exact.", null);
    return new DemoResult(
        ReplayResult.of(workload, bound, rows, Speed.ONE, DemoSite.FAIRNESS),
        placements,
        emulated(plan));
  }

  public void print(PrintWriter out) {
    ResultPrinter.printText(comparison, out);
    out.println();
    Stream<String> nodes =
        DemoSite.NODES.stream().map(node -> "%s (%sx)".formatted(node.name(), node.speed()));
    TextTable table = new TextTable(row("jobs per node", nodes, "preemptions"));
    for (Placement policy : live) {
      table.add(row(policy.name(), policy.jobsPerNode().values().stream(), policy.preemptions()));
    }
    table.print(out);
    out.println();
    out.println(
        "Real: the node processes, event bus, journals and preemption; timed at the client.");
    emulated.forEach(line -> out.println("Emulated: " + line + "."));
  }

  private static String[] row(String first, Stream<?> middle, Object last) {
    return Stream.of(Stream.of(first), middle, Stream.of(last))
        .flatMap(cells -> cells.map(String::valueOf))
        .toArray(String[]::new);
  }

  private static Placement placement(Policy policy, List<LiveRun.Sample> run) {
    Map<String, Long> jobs = new LinkedHashMap<>();
    DemoSite.NODES.forEach(node -> jobs.put(node.name(), 0L));
    run.forEach(sample -> jobs.merge(sample.node(), 1L, Long::sum));
    return new Placement(
        policy.label(), jobs, run.stream().mapToLong(LiveRun.Sample::preemptions).sum());
  }

  private static List<String> emulated(Plan plan) {
    List<String> lines = new ArrayList<>();
    lines.add("the work, a timed wait that holds a slot for its size over the node's speed");
    lines.add("a link delay of " + DemoSite.LINK_DELAY_MS + "ms each way between nodes");
    lines.add(
        "weights and homes, drawn from the seed; sizes and arrivals are scaled in time"
            + (plan.lengthened() == 0
                ? ""
                : ", and %d jobs were lengthened to %dms"
                    .formatted(plan.lengthened(), Plan.LEAST_WORK_MS)));
    return lines;
  }
}
