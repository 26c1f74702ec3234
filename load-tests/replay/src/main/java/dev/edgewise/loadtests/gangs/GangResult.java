package dev.edgewise.loadtests.gangs;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.edgewise.loadtests.report.Chart;
import dev.edgewise.loadtests.report.PolicyComparison;
import dev.edgewise.tables.output.Figures;
import dev.edgewise.tables.output.Skipped;
import dev.edgewise.tables.output.TextTable;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The policies side by side. In JSON it has the shape of every replay.
 *
 * @param ratioLabel {@code exact} against the optimum, {@code at most} against the bound
 * @param sweep ratios over several seeds, or at other levels of noise
 */
public record GangResult(
    int records,
    long skipped,
    Map<String, Long> skippedByReason,
    int devices,
    BigDecimal lowerBound,
    @Nullable BigDecimal optimum,
    String ratioLabel,
    List<Line> policies,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Level> sweep)
    implements PolicyComparison<GangResult.Line> {

  /** One policy. Its cost is the makespan, and a job's completion time counts from its release. */
  public record Line(
      String name, BigDecimal cost, BigDecimal ratio, BigDecimal meanCompletion, BigDecimal maxWait)
      implements Named {}

  /** The noise is null for an instance that brings its own estimates. */
  public record Level(@Nullable Double noise, int seeds, List<Ratios> policies) {
    /** Sums up the same comparison under several seeds. */
    public static Level of(@Nullable Double noise, List<GangResult> runs) {
      return new Level(
          noise,
          runs.size(),
          IntStream.range(0, runs.get(0).policies().size())
              .mapToObj(
                  policy ->
                      Ratios.of(runs.stream().map(run -> run.policies().get(policy)).toList()))
              .toList());
    }
  }

  public record Ratios(String name, BigDecimal meanRatio, BigDecimal worstRatio) {
    String text() {
      return meanRatio + " (" + worstRatio + ")";
    }

    static Ratios of(List<Line> lines) {
      List<BigDecimal> ratios = lines.stream().map(Line::ratio).toList();
      BigDecimal sum = ratios.stream().reduce(BigDecimal.ZERO, BigDecimal::add);
      return new Ratios(
          lines.get(0).name(),
          sum.divide(BigDecimal.valueOf(ratios.size()), 3, RoundingMode.HALF_UP),
          Collections.max(ratios));
    }
  }

  public GangResult withSweep(List<Level> levels) {
    return new GangResult(
        records,
        skipped,
        skippedByReason,
        devices,
        lowerBound,
        optimum,
        ratioLabel,
        policies,
        levels);
  }

  @Override
  public List<Chart> charts() {
    List<Chart> charts = new ArrayList<>();
    charts.add(
        bars("Makespan, in the input's unit of time", Line::cost, Chart.best(optimum, lowerBound)));
    charts.add(bars("Mean completion time, in that unit", Line::meanCompletion));
    charts.add(bars("Longest wait, in that unit", Line::maxWait));
    if (sweep.size() > 1) {
      List<String> noises = sweep.stream().map(level -> String.valueOf(level.noise())).toList();
      List<Chart.Series> ratios =
          curves(
              line ->
                  sweep.stream().map(at -> at.policies.get(policies.indexOf(line)).meanRatio()));
      charts.add(
          new Chart.Curves(
              "Ratio by the estimates' noise",
              "makespan over the bound",
              "noise",
              noises,
              ratios,
              false));
    }
    return charts;
  }

  @Override
  public void print(PrintWriter out) {
    out.println(Figures.count(records, "gang") + " on " + Figures.count(devices, "device") + ".");
    Skipped.print(skippedByReason, out);
    out.println();
    TextTable.ofFigures(policies)
        .column("policy", Line::name)
        .column("makespan", Line::cost)
        .column("ratio (" + ratioLabel + ")", Line::ratio)
        .column("mean completion", Line::meanCompletion)
        .column("longest wait", Line::maxWait)
        .print(out);
    out.println();
    out.println("Certified lower bound on the optimum: " + Figures.of(lowerBound) + ".");
    if (optimum != null) {
      out.println("Exact optimum: " + Figures.of(optimum) + ".");
    }
    if (!sweep.isEmpty()) {
      printSweep(out);
    }
  }

  private void printSweep(PrintWriter out) {
    out.println();
    out.println(
        "Mean ratio, and the worst, over " + Figures.count(sweep.get(0).seeds(), "seed") + ":");
    TextTable<Level> table =
        TextTable.ofFigures(sweep)
            .column("noise", level -> Objects.toString(level.noise(), "as given"));
    for (Line line : policies) {
      table.column(line.name(), level -> level.policies.get(policies.indexOf(line)).text());
    }
    table.print(out);
  }
}
