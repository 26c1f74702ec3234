package dev.edgewise.loadtests.uplink;

import dev.edgewise.loadtests.report.Answers;
import dev.edgewise.loadtests.report.Chart;
import dev.edgewise.loadtests.report.PolicyComparison;
import dev.edgewise.tables.output.Figures;
import dev.edgewise.tables.output.TextTable;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The policies side by side.
 *
 * @param records the slots played
 * @param lease the term of a permit in slots; null if permits were given afresh in each slot
 * @param unbounded why there is no bound
 */
public record UplinkResult(
    int records,
    long skipped,
    int picos,
    int users,
    int permits,
    @Nullable Integer lease,
    @Nullable BigDecimal lowerBound,
    @Nullable BigDecimal optimum,
    @Nullable String unbounded,
    List<Line> policies)
    implements PolicyComparison<UplinkResult.Line> {

  /**
   * One policy, over the whole run with its learning.
   *
   * @param margin half the 95% confidence interval of the cost
   * @param frozenCost the exact long-run cost of the policy as it stood at the end
   */
  public record Line(
      String name,
      BigDecimal cost,
      @Nullable BigDecimal margin,
      @Nullable BigDecimal ratio,
      BigDecimal delay,
      BigDecimal power,
      BigDecimal drops,
      @Nullable BigDecimal frozenCost,
      @Nullable BigDecimal frozenRatio,
      List<Point> curve)
      implements Named {}

  /** The mean cost from the point before up to this slot. */
  public record Point(long slot, BigDecimal cost) {}

  public static BigDecimal rounded(double value) {
    return BigDecimal.valueOf(value).setScale(4, RoundingMode.HALF_EVEN);
  }

  @Override
  public List<Chart> charts() {
    return List.of(
        bars("Mean cost of a slot", Line::cost, Chart.best(optimum, lowerBound)),
        new Chart.Curves(
            "Learning curve",
            "mean cost of a slot",
            "in these slots",
            windows(),
            curves(line -> line.curve().stream().map(Point::cost)),
            true),
        bars("Mean delay, in slots", Line::delay),
        bars("Transmissions a slot", Line::power));
  }

  @Override
  public String answer(List<Chart> charts) {
    boolean beatsTheBound =
        lowerBound != null
            && policies.stream().anyMatch(line -> line.cost().compareTo(lowerBound) < 0);
    return Answers.from(charts)
        + (beatsTheBound
            ? " A ratio below 1 is luck, since it compares with a long-run mean."
            : "");
  }

  @Override
  public void print(PrintWriter out) {
    out.printf(
        Locale.ROOT,
        "Slots: %,d. Picos: %d. Users: %d. Permits: %d%s. Rows skipped: %,d.%n%n",
        records,
        picos,
        users,
        permits,
        lease == null ? "" : ", leased for " + lease + " slots",
        skipped);
    TextTable.ofFigures(policies)
        .column("policy", Line::name)
        .column("cost", line -> text(line.cost()))
        .column("+/-", line -> text(line.margin()))
        .column("ratio", line -> text(line.ratio()))
        .column("frozen ratio", line -> text(line.frozenRatio()))
        .column("delay", line -> text(line.delay()))
        .column("power", line -> text(line.power()))
        .column("drops", line -> text(line.drops()))
        .print(out);
    out.println();
    TextTable<Line> curves = TextTable.ofFigures(policies).column("mean cost in slots", Line::name);
    List<String> windows = windows();
    for (String window : windows) {
      curves.column(window, line -> text(line.curve().get(windows.indexOf(window)).cost()));
    }
    curves.print(out);
    out.println();
    out.println(
        "Cost is the mean of a slot, learning included; +/- is its 95% confidence interval.");
    out.println(
        "Delay is in slots, power in transmissions a slot, and drops a share of the packets.");
    if (lowerBound == null) {
      out.println("There is no bound: " + unbounded + ".");
    } else {
      out.printf(
          "Ratios are over the %s, %s. It holds in the long run, and a lucky run can beat it.%n",
          optimum == null ? "lower bound" : "exact optimum", text(lowerBound));
    }
    if (policies.stream().anyMatch(line -> line.frozenRatio() != null)) {
      out.println(
          "A frozen ratio is solved exactly, for the policy as it stood after the last slot.");
    }
  }

  /** Names the slots that each point of a curve is the mean of. */
  private List<String> windows() {
    List<String> windows = new ArrayList<>();
    long before = 0;
    for (Point point : policies.get(0).curve()) {
      windows.add(Figures.of(before + 1) + "-" + Figures.of(point.slot()));
      before = point.slot();
    }
    return windows;
  }

  private static String text(@Nullable BigDecimal value) {
    return value == null ? "-" : value.setScale(3, RoundingMode.HALF_EVEN).toPlainString();
  }
}
