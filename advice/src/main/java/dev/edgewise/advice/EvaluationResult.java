package dev.edgewise.advice;

import dev.edgewise.tables.output.Figures;
import dev.edgewise.tables.output.Skipped;
import dev.edgewise.tables.output.TextTable;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The searches side by side. Shares run from 0 to 1.
 *
 * @param records pairs of a workload and a configuration that were used
 * @param notRun for each method that the table does not allow, what it needs
 * @param recurring empty unless {@code smartyarn} ran
 */
public record EvaluationResult(
    int records,
    long skipped,
    Map<String, Long> skippedByReason,
    int workloads,
    int configurations,
    String objective,
    int seeds,
    List<Line> policies,
    Map<String, String> notRun,
    List<Spend> recurring) {
  /**
   * One method.
   *
   * @param within10 the share of searches that ended within 10% of the optimum
   * @param trials the mean number of configurations tried for a workload
   * @param randomWithin10 that of random search with as many trials
   * @param historicalBestWithin10 that of taking what suited the most workloads of other
   *     applications; null if there are none
   * @param deadline whether each workload's median run time was its deadline
   */
  public record Line(
      String name,
      BigDecimal within10,
      BigDecimal trials,
      BigDecimal randomWithin10,
      @Nullable BigDecimal historicalBestWithin10,
      boolean deadline) {}

  /**
   * One way of running each workload 100 times: the spend on all, and the share of runs that were
   * late or failed.
   */
  public record Spend(String name, BigDecimal spend, BigDecimal missed, BigDecimal within10) {}

  public void print(PrintWriter out) {
    out.printf(
        Locale.ROOT,
        "%s on %s, with %s each. The objective is %s.%n",
        Figures.count(workloads, "workload"),
        Figures.count(configurations, "configuration"),
        Figures.count(seeds, "seed"),
        objective);
    if (skipped > 0) {
      out.println("Skipped rows: " + Skipped.reasons(skippedByReason) + ".");
    }
    notRun.forEach((method, need) -> out.println("Not run: " + method + " " + need + "."));
    out.println();
    TextTable.ofFigures(policies)
        .column("method", Line::name)
        .column("within 10%", line -> percent(line.within10()))
        .column("trials", line -> String.format(Locale.ROOT, "%.1f", line.trials()))
        .column("random, as many trials", line -> percent(line.randomWithin10()))
        .column("historical best", line -> percent(line.historicalBestWithin10()))
        .column("deadline", line -> line.deadline() ? "median" : "none")
        .print(out);
    if (!recurring.isEmpty()) {
      out.printf(
          "%nEach workload run %d times, with its median run time as the deadline:%n%n",
          RecurringCost.RUNS);
      TextTable.ofFigures(recurring)
          .column("strategy", Spend::name)
          .column("spend", each -> String.format(Locale.ROOT, "%,.2f", each.spend()))
          .column("deadlines missed", each -> percent(each.missed()))
          .column("within 10%", each -> percent(each.within10()))
          .print(out);
    }
  }

  private static String percent(@Nullable BigDecimal share) {
    return share == null ? "-" : share.movePointRight(2).toPlainString() + "%";
  }
}
