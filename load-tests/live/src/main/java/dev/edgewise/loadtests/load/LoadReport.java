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
import java.util.function.ToDoubleFunction;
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
              Chart.best(null, ratio.lowerBoundSeconds()),
              Chart.Better.NEITHER));
      charts.add(causes(ratio).chart());
    }
    if (measured.succeeded() > 0) {
      charts.add(
          new Chart.Curves(
              "Response times",
              "milliseconds",
              "percentile of the jobs",
              List.of("50", "90", "99", "99.9", "100"),
              List.of(new Chart.Series("live", percentiles)),
              true));
    }
    List<RateSearch.Trial> timed =
        trials.stream()
            .filter(trial -> trial.measured().succeeded() > 0)
            .sorted(Comparator.comparingDouble(RateSearch.Trial::offered))
            .toList();
    if (!timed.isEmpty()) {
      charts.add(
          Chart.bars(
              "p99 by offered rate, in milliseconds",
              timed,
              trial -> text("%,.1f a second", trial.offered()),
              trial -> trial.measured().latencyMs().p99(),
              null,
              Chart.Better.NEITHER));
    }
    return charts;
  }

  @Override
  public String answer(List<Chart> charts) {
    List<String> sentences = new ArrayList<>();
    if (!trials.isEmpty()) {
      sentences.add(
          highestRate == null
              ? "No rate held the target."
              : text("The highest rate that held the target is %,.1f jobs a second.", highestRate));
    }
    sentences.add(
        measured.succeeded() == 0
            ? text(
                "None of the %,d jobs succeeded, so there are no response times.", measured.sent())
            : text(
                "%,d of %,d jobs succeeded, half of them within %,.1f ms and 99%% within %,.1f ms.",
                measured.succeeded(),
                measured.sent(),
                measured.latencyMs().p50(),
                measured.latencyMs().p99()));
    missed.forEach(threshold -> sentences.add("Missed: " + threshold + "."));
    return String.join(" ", sentences);
  }

  @Override
  public void print(PrintWriter out) {
    if (!trials.isEmpty()) {
      TextTable.ofFigures(trials)
          .column("offered a second", trial -> text("%,.1f", trial.offered()))
          .column("p99 ms", trial -> shown(trial.measured(), Measurement.Latency::p99))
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
    TextTable.ofFigures(List.of(measured))
        .column("", run -> "response, ms")
        .column("p50", run -> shown(run, Measurement.Latency::p50))
        .column("p90", run -> shown(run, Measurement.Latency::p90))
        .column("p99", run -> shown(run, Measurement.Latency::p99))
        .column("p99.9", run -> shown(run, Measurement.Latency::p999))
        .column("max", run -> shown(run, Measurement.Latency::max))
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

  /** Only a job that succeeded has a response time. */
  private static String shown(Measurement run, ToDoubleFunction<Measurement.Latency> percentile) {
    return run.succeeded() == 0 ? "-" : text("%,.2f", percentile.applyAsDouble(run.latencyMs()));
  }

  private static SplitTable causes(RunInstance.Ratio ratio) {
    return new SplitTable(Map.of("this run", ratio.split()), "this run");
  }

  private static String text(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }
}
