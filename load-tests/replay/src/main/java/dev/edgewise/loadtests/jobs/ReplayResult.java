package dev.edgewise.loadtests.jobs;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.simulation.Outcome;
import dev.edgewise.algorithms.ondisc.simulation.SizeKnowledge;
import dev.edgewise.algorithms.ondisc.simulation.Speed;
import dev.edgewise.loadtests.report.Chart;
import dev.edgewise.loadtests.report.PolicyComparison;
import dev.edgewise.loadtests.trace.Formats;
import dev.edgewise.tables.output.Figures;
import dev.edgewise.tables.output.SafeText;
import dev.edgewise.tables.output.Skipped;
import dev.edgewise.tables.output.TextTable;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A comparison of policies on one workload. Its components are the fields of the JSON output.
 *
 * @param records the jobs that were used
 * @param skipped the records that could not be used
 * @param ratioLabel see {@link CostBounds#ratioLabel}
 * @param workload a digest of the instance; two results with the same one can be compared
 * @param slots those of all edge servers together
 * @param sizes what the policies were told of sizes; null if it is in {@code assumes}
 * @param requestedTimes how many jobs have one
 * @param observedPolicy the policy whose replay splits the observed cost
 */
public record ReplayResult(
    int records,
    long skipped,
    @Nullable Long lowerBound,
    @Nullable Long optimum,
    List<PolicyResult> policies,
    @Nullable String ratioLabel,
    Map<String, Long> skippedByReason,
    int servers,
    BigDecimal speed,
    double fairness,
    @Nullable String tick,
    @Nullable String assumes,
    String workload,
    int slots,
    @Nullable String sizes,
    long requestedTimes,
    @Nullable String observedPolicy)
    implements PolicyComparison<PolicyResult> {

  public static ReplayResult of(
      Workload workload,
      CostBounds bounds,
      List<PolicyResult> policies,
      Speed speed,
      double fairness,
      @Nullable SizeKnowledge sizes) {
    return new ReplayResult(
        workload.instance().jobs().size(),
        Skipped.total(workload.skipped()),
        bounds.lowerBound(),
        bounds.optimum(),
        List.copyOf(policies),
        bounds.ratioLabel(),
        workload.skipped(),
        workload.instance().servers().size(),
        speed.factor(),
        fairness,
        workload.tick(),
        workload.assumes(),
        InstanceWriter.digest(workload.instance()),
        workload.instance().servers().stream().filter(Server::queue).mapToInt(Server::slots).sum(),
        sizes == null ? null : Formats.label(sizes),
        workload.requestedTimes(),
        workload.live() == null ? null : workload.live().policy().label());
  }

  @Override
  public List<Chart> charts() {
    List<Chart.Series> timed =
        curves(row -> row.percentiles().stream()).stream()
            .filter(curve -> !curve.values().isEmpty())
            .toList();
    List<String> percents = Outcome.PERCENTS.stream().map(String::valueOf).toList();
    List<Chart> charts = new ArrayList<>();
    charts.add(
        bars(
            "Total weighted response time, in ticks",
            PolicyResult::cost,
            Chart.best(optimum, lowerBound)));
    splitTable().ifPresent(table -> charts.add(table.chart()));
    charts.add(
        new Chart.Curves(
            "Response times", "ticks", "percentile of the jobs", percents, timed, true));
    return charts;
  }

  @Override
  public void print(PrintWriter out) {
    String unit = tick == null ? "" : "; a tick is " + SafeText.forTerminal(tick);
    String room = slots > servers ? " with " + Figures.count(slots, "slot") : "";
    out.println(
        Figures.count(records, "job")
            + " on "
            + Figures.count(servers, "server")
            + room
            + unit
            + ".");
    Skipped.print(skippedByReason, out);
    if (assumes != null) {
      out.println("Assumes: " + SafeText.forTerminal(assumes));
    }
    sizesInWords().ifPresent(out::println);
    if (speed.compareTo(BigDecimal.ONE) != 0) {
      out.println(
          "Policies run at speed "
              + speed
              + ", the optimum at speed 1, so a ratio may be below 1.");
    }
    if (fairness > 0) {
      out.println("OnDisc gives a share of " + fairness + " to each server's oldest job.");
    }
    out.println();
    TextTable.ofFigures(policies)
        .column("policy", PolicyResult::name)
        .column("cost", row -> ticks(row.cost()))
        .column(ratioLabel == null ? "ratio" : "ratio (" + ratioLabel + ")", PolicyResult::ratio)
        .column("p50", row -> ticks(row.p50()))
        .column("p99", row -> ticks(row.p99()))
        .column("max slowdown", PolicyResult::maxSlowdown)
        .column("Jain index", PolicyResult::jainIndex)
        .print(out);
    out.println();
    out.println(
        "Cost is total weighted response time; p50 and p99 are response times. All are in ticks.");
    if (optimum != null) {
      out.println("Exact optimum: " + Figures.of(optimum) + ".");
    } else if (lowerBound != null) {
      out.println("Certified lower bound on the optimum: " + Figures.of(lowerBound) + ".");
    }
    splitTable()
        .ifPresent(
            table -> {
              out.println();
              table.print(out);
            });
    if (observedPolicy != null) {
      out.println(
          "The observed cost is split by a replay of "
              + observedPolicy
              + " with the jobs' estimates.");
    }
  }

  private Optional<String> sizesInWords() {
    if (Formats.label(SizeKnowledge.HIDDEN).equals(sizes)) {
      return Optional.of("Sizes are hidden: policies learn them from the jobs that have run.");
    }
    if (!Formats.label(SizeKnowledge.REQUESTED).equals(sizes)) {
      return Optional.empty();
    }
    return Optional.of(
        requestedTimes == 0
            ? "No job has a requested time, so all sizes are hidden."
            : "Policies see requested times, which %s of the jobs have, and no sizes."
                .formatted(Figures.of(requestedTimes)));
  }

  /** The advice is about what really ran, else about what a node runs by default. */
  private Optional<SplitTable> splitTable() {
    Map<String, RatioSplit> splits = new LinkedHashMap<>();
    for (PolicyResult row : policies) {
      if (row.split() != null) {
        splits.put(row.name(), row.split());
      }
    }
    return Stream.concat(
            Stream.of(JobReplay.OBSERVED, Policy.ONDISC_PLUS.label()), splits.keySet().stream())
        .filter(splits::containsKey)
        .findFirst()
        .map(focus -> new SplitTable(splits, focus));
  }

  private static String ticks(@Nullable BigDecimal value) {
    return Figures.of(
        value != null && value.scale() > 1 ? value.setScale(1, RoundingMode.HALF_UP) : value);
  }
}
