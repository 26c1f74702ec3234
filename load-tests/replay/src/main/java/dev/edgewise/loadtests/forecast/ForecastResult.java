package dev.edgewise.loadtests.forecast;

import dev.edgewise.loadtests.report.Chart;
import dev.edgewise.loadtests.report.PolicyComparison;
import dev.edgewise.tables.output.TextTable;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The forecasters side by side. In JSON it has the shape of every replay; nothing bounds an error
 * from below, so the bound, the optimum and the ratios are null.
 *
 * @param bestMember the member with the least pooled error, chosen in hindsight
 * @param bestPerSeriesCost the pooled error if each series had its own best member
 */
public record ForecastResult(
    int records,
    long skipped,
    int series,
    @Nullable Long lowerBound,
    @Nullable Long optimum,
    List<Line> policies,
    String bestMember,
    BigDecimal bestMemberCost,
    BigDecimal bestPerSeriesCost)
    implements PolicyComparison<ForecastResult.Line> {

  /** One forecaster. Its cost is its root-mean-square error one step ahead, over all series. */
  public record Line(String name, BigDecimal cost, @Nullable BigDecimal ratio) implements Named {}

  @Override
  public List<Chart> charts() {
    Chart.Bar best = new Chart.Bar("best member in hindsight", bestMemberCost.doubleValue());
    return List.of(
        bars("Root-mean-square error one step ahead, in the samples' unit", Line::cost, best));
  }

  @Override
  public void print(PrintWriter out) {
    out.printf(
        Locale.ROOT, "Samples: %,d. Series: %,d. Rows skipped: %,d.%n%n", records, series, skipped);
    TextTable.ofFigures(policies)
        .column("policy", Line::name)
        .column("error", line -> line.cost().toPlainString())
        .print(out);
    out.println();
    out.println("The error is the root mean square, one step ahead, in the samples' unit.");
    out.printf(
        "In hindsight the best member is %s, with %s; the best for each series gives %s.%n",
        bestMember, bestMemberCost.toPlainString(), bestPerSeriesCost.toPlainString());
  }
}
