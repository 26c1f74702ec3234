package dev.edgewise.loadtests.load;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.edgewise.loadtests.jobs.SplitTable;
import dev.edgewise.loadtests.report.Chart;
import dev.edgewise.loadtests.report.Reportable;
import dev.edgewise.tables.output.TextTable;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What {@code edgewise load} prints.
 *
 * @param awayFromHome the share of the successful jobs that ran on another node than their home
 * @param noRatio why there is no ratio
 * @param highestRate with a search, the highest that held; the measurement is that rate's
 * @param missed the thresholds that were not kept
 */
public record LoadReport(
    @JsonUnwrapped Measurement measured,
    @Nullable Double awayFromHome,
    RunInstance.@Nullable Ratio ratio,
    @Nullable String noRatio,
    @Nullable Double highestRate,
    List<RateSearch.Trial> trials,
    List<String> missed)
    implements Reportable {
  @Override
  public List<Chart> charts() {
    Measurement.Latency ms = measured.latencyMs();
    List<Double> percentiles = List.of(ms.p50(), ms.p90(), ms.p99(), ms.p999(), ms.max());
    List<Chart> charts = new ArrayList<>();
    if (ratio != null) {
      double cost = measured.cost();
      charts.add(
          new Chart.Bars(
              "Total weighted response time, in seconds",
              List.of(
                  new Chart.Bar("live", cost), new Chart.Bar("replay", cost / ratio.overReplay())),
              Chart.best(null, ratio.lowerBoundSeconds())));
      charts.add(causes(ratio).chart());
    }
    charts.add(
        new Chart.Curves(
            "Response time, in milliseconds",
            "percentile of the jobs",
            List.of("50", "90", "99", "99.9", "100"),
            List.of(new Chart.Series("live", percentiles)),
            true));
    if (!trials.isEmpty()) {
      charts.add(
          Chart.bars(
              "p99 by offered rate, in milliseconds",
              trials.stream()
                  .sorted(Comparator.comparingDouble(RateSearch.Trial::offered))
                  .toList(),
              trial -> text("%,.1f a second", trial.offered()),
              trial -> trial.measured().latencyMs().p99(),
              null));
    }
    return charts;
  }

  @Override
  public void print(PrintWriter out) {
    if (!trials.isEmpty()) {
      TextTable.ofFigures(trials)
          .column("offered a second", trial -> text("%,.1f", trial.offered()))
          .column("p99 ms", trial -> text("%,.2f", trial.measured().latencyMs().p99()))
          .column("errors", trial -> trial.measured().failed())
          .column("held", trial -> trial.held() ? "yes" : "no")
          .print(out);
      out.println(
          highestRate == null
              ? "No rate held the target.\n"
              : text("The highest rate that held the target is %,.1f a second:%n", highestRate));
    }
    out.println(
        text(
            "%,d of %,d jobs succeeded in %.1f s: %,.1f a second.",
            measured.succeeded(), measured.sent(), measured.seconds(), measured.rate()));
    measured.errors().forEach((kind, jobs) -> out.println(text("%,d errors: %s", jobs, kind)));
    if (awayFromHome != null) {
      out.println(text("%.0f%% ran away from their home.", 100 * awayFromHome));
    }

    out.println();
    TextTable.ofFigures(List.of(measured.latencyMs()))
        .column("", ms -> "response, ms")
        .column("p50", ms -> text("%,.2f", ms.p50()))
        .column("p90", ms -> text("%,.2f", ms.p90()))
        .column("p99", ms -> text("%,.2f", ms.p99()))
        .column("p99.9", ms -> text("%,.2f", ms.p999()))
        .column("max", ms -> text("%,.2f", ms.max()))
        .print(out);
    out.println();
    out.println(
        ratio == null
            ? "No ratio: " + noRatio + "."
            : text(
                "Weighted response time: %,.3f s. That is at most %.3f times the optimum, and %.3f times a replay with no overhead.",
                measured.cost(), ratio.atMost(), ratio.overReplay()));
    if (ratio != null) {
      out.println();
      causes(ratio).print(out);
    }
    missed.forEach(threshold -> out.println("Missed: " + threshold + "."));
  }

  private static SplitTable causes(RunInstance.Ratio ratio) {
    return new SplitTable(Map.of("this run", ratio.split()), "this run");
  }

  private static String text(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }
}
