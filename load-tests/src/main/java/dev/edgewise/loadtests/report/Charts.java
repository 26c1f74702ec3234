package dev.edgewise.loadtests.report;

import static java.util.Objects.requireNonNull;

import dev.edgewise.algorithms.ondisc.simulation.Outcome;
import dev.edgewise.loadtests.advice.EvaluationResult;
import dev.edgewise.loadtests.cache.CacheResult;
import dev.edgewise.loadtests.colocation.ColocationReplay;
import dev.edgewise.loadtests.forecast.ForecastResult;
import dev.edgewise.loadtests.gangs.GangResult;
import dev.edgewise.loadtests.jobs.PolicyResult;
import dev.edgewise.loadtests.jobs.ReplayResult;
import dev.edgewise.loadtests.load.LoadReport;
import dev.edgewise.loadtests.load.Measurement;
import dev.edgewise.loadtests.load.RateSearch;
import dev.edgewise.loadtests.tenants.TenantResult;
import dev.edgewise.loadtests.uplink.UplinkResult;
import dev.edgewise.loadtests.vms.VmResult;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The charts that suit each kind of result. */
public final class Charts {
  private Charts() {}

  public static List<Chart> of(ReplayResult result) {
    List<PolicyResult> timed =
        result.policies().stream().filter(row -> !row.percentiles().isEmpty()).toList();
    return List.of(
        bars(
            "Total weighted response time, in ticks",
            result.policies(),
            PolicyResult::name,
            PolicyResult::cost,
            mark(result.optimum(), result.lowerBound())),
        new Chart.Curves(
            "Response time, in ticks",
            "percentile of the jobs",
            Outcome.PERCENTS.stream().map(String::valueOf).toList(),
            series(timed, PolicyResult::name, row -> row.percentiles().stream()),
            true));
  }

  public static List<Chart> of(CacheResult result) {
    List<Chart.Series> bySize =
        new ArrayList<>(
            series(
                result.policies(),
                CacheResult.Line::name,
                line ->
                    result.sweep().stream()
                        .map(size -> size.policies().get(result.policies().indexOf(line)).cost())));
    if (result.lowerBound() != null) {
      bySize.addAll(
          series(
              List.of("lower bound"),
              name -> name,
              name -> result.sweep().stream().map(size -> requireNonNull(size.lowerBound()))));
    }
    return List.of(
        bars(
            "Cost",
            result.policies(),
            CacheResult.Line::name,
            CacheResult.Line::cost,
            mark(result.optimum(), result.lowerBound())),
        new Chart.Curves(
            "Cost by cache size",
            "slots in each cache",
            result.sweep().stream().map(size -> String.valueOf(size.slots())).toList(),
            bySize,
            false));
  }

  public static List<Chart> of(GangResult result) {
    List<Chart> charts = new ArrayList<>();
    charts.add(
        bars(
            "Makespan",
            result.policies(),
            GangResult.Line::name,
            GangResult.Line::cost,
            mark(result.optimum(), result.lowerBound())));
    charts.add(
        bars(
            "Mean completion time",
            result.policies(),
            GangResult.Line::name,
            GangResult.Line::meanCompletion,
            null));
    charts.add(
        bars(
            "Longest wait",
            result.policies(),
            GangResult.Line::name,
            GangResult.Line::maxWait,
            null));
    if (result.sweep().size() > 1) {
      charts.add(
          new Chart.Curves(
              "Ratio by the estimates' noise",
              "noise",
              result.sweep().stream().map(level -> String.valueOf(level.noise())).toList(),
              series(
                  result.policies(),
                  GangResult.Line::name,
                  line ->
                      result.sweep().stream()
                          .map(
                              level ->
                                  level
                                      .policies()
                                      .get(result.policies().indexOf(line))
                                      .meanRatio())),
              false));
    }
    return charts;
  }

  public static List<Chart> of(TenantResult result) {
    List<Chart> charts = new ArrayList<>();
    charts.add(
        bars(
            "Wait beyond that in private clusters, in seconds",
            result.policies(),
            TenantResult.Line::name,
            TenantResult.Line::cost,
            null));
    charts.add(
        bars(
            "Mean wait, in seconds",
            result.policies(),
            TenantResult.Line::name,
            TenantResult.Line::meanWait,
            null));
    result.policies().stream()
        .filter(line -> line.cost() > 0)
        .forEach(
            line ->
                charts.add(
                    bars(
                        "Excess wait by tenant under " + line.name(),
                        result.tenants(),
                        TenantResult.Tenant::name,
                        tenant -> tenant.excess().getOrDefault(line.name(), 0L),
                        null)));
    return charts;
  }

  public static List<Chart> of(UplinkResult result) {
    List<UplinkResult.Line> lines = result.policies();
    return List.of(
        bars(
            "Mean cost of a slot",
            lines,
            UplinkResult.Line::name,
            UplinkResult.Line::cost,
            mark(result.optimum(), result.lowerBound())),
        new Chart.Curves(
            "Learning curve",
            "slots played",
            lines.get(0).curve().stream().map(point -> String.valueOf(point.slot())).toList(),
            series(
                lines,
                UplinkResult.Line::name,
                line -> line.curve().stream().map(UplinkResult.Point::cost)),
            true),
        bars(
            "Mean delay, in slots", lines, UplinkResult.Line::name, UplinkResult.Line::delay, null),
        bars(
            "Transmissions a slot",
            lines,
            UplinkResult.Line::name,
            UplinkResult.Line::power,
            null));
  }

  public static List<Chart> of(VmResult result) {
    List<VmResult.Line> lines = result.policies();
    return List.of(
        bars(
            "Mean cost of a slot",
            lines,
            VmResult.Line::name,
            VmResult.Line::cost,
            mark(result.optimum(), result.lowerBound())),
        bars("Power, in watts", lines, VmResult.Line::name, VmResult.Line::power, null),
        bars(
            "Shortage for each VM, in hosts",
            lines,
            VmResult.Line::name,
            VmResult.Line::shortage,
            null),
        bars("Migrations a slot", lines, VmResult.Line::name, VmResult.Line::migrations, null));
  }

  public static List<Chart> of(ColocationReplay.Result result) {
    return List.of(
        bars(
            "Makespan, in seconds",
            result.policies(),
            ColocationReplay.Policy::name,
            ColocationReplay.Policy::cost,
            mark(result.optimum(), result.lowerBound())),
        bars(
            "Longest wait, in rounds",
            result.policies(),
            ColocationReplay.Policy::name,
            ColocationReplay.Policy::maxWait,
            new Chart.Bar("Hugo*'s bound", result.waitBound())));
  }

  public static List<Chart> of(ForecastResult result) {
    return List.of(
        bars(
            "Root-mean-square error, one step ahead",
            result.policies(),
            ForecastResult.Line::name,
            ForecastResult.Line::cost,
            new Chart.Bar("best member in hindsight", result.bestMemberCost().doubleValue())));
  }

  public static List<Chart> of(EvaluationResult result) {
    return List.of(
        bars(
            "Share of searches within 10% of the optimum",
            result.policies(), EvaluationResult.Line::name, EvaluationResult.Line::within10, null),
        bars(
            "Mean trials",
            result.policies(),
            EvaluationResult.Line::name,
            EvaluationResult.Line::trials,
            null));
  }

  public static List<Chart> of(LoadReport result) {
    Measurement.Latency ms = result.measured().latencyMs();
    List<Chart> charts = new ArrayList<>();
    if (result.ratio() != null) {
      double cost = result.measured().cost();
      charts.add(
          new Chart.Bars(
              "Total weighted response time, in seconds",
              List.of(
                  new Chart.Bar("live", cost),
                  new Chart.Bar("replay", cost / result.ratio().overReplay())),
              mark(null, result.ratio().lowerBoundSeconds())));
    }
    charts.add(
        new Chart.Curves(
            "Response time, in milliseconds",
            "percentile of the jobs",
            List.of("50", "90", "99", "99.9", "100"),
            List.of(
                new Chart.Series(
                    "live", List.of(ms.p50(), ms.p90(), ms.p99(), ms.p999(), ms.max()))),
            true));
    if (!result.trials().isEmpty()) {
      charts.add(
          bars(
              "p99 by offered rate, in milliseconds",
              result.trials().stream()
                  .sorted(Comparator.comparingDouble(RateSearch.Trial::offered))
                  .toList(),
              trial -> String.format(Locale.ROOT, "%,.1f a second", trial.offered()),
              trial -> trial.measured().latencyMs().p99(),
              null));
    }
    return charts;
  }

  private static Chart.@Nullable Bar mark(@Nullable Number optimum, @Nullable Number bound) {
    if (optimum != null) {
      return new Chart.Bar("optimum", optimum.doubleValue());
    }
    return bound == null ? null : new Chart.Bar("lower bound", bound.doubleValue());
  }

  private static <T> Chart bars(
      String title,
      List<T> rows,
      Function<T, String> name,
      Function<T, Number> value,
      Chart.@Nullable Bar mark) {
    return new Chart.Bars(
        title,
        rows.stream()
            .map(row -> new Chart.Bar(name.apply(row), value.apply(row).doubleValue()))
            .toList(),
        mark);
  }

  private static <T> List<Chart.Series> series(
      List<T> rows, Function<T, String> name, Function<T, Stream<? extends Number>> values) {
    return rows.stream()
        .map(
            row ->
                new Chart.Series(
                    name.apply(row), values.apply(row).map(Number::doubleValue).toList()))
        .toList();
  }
}
