package dev.edgewise.loadtests.vms;

import dev.edgewise.loadtests.report.Chart;
import dev.edgewise.loadtests.report.PolicyComparison;
import dev.edgewise.tables.output.TextTable;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The policies side by side, in the shape of every replay. All figures are means over the slots
 * after the warm-up. The bound and the optimum know all demand in advance.
 */
public record VmResult(
    int records,
    long skipped,
    int vms,
    int hosts,
    int slots,
    int maxMoves,
    BigDecimal lowerBound,
    @Nullable BigDecimal optimum,
    List<Line> policies)
    implements PolicyComparison<VmResult.Line> {
  /** Power is in watts. Shortage is unserved demand for each VM, in hosts' capacities. */
  public record Line(
      String name,
      BigDecimal cost,
      BigDecimal ratio,
      BigDecimal power,
      BigDecimal shortage,
      BigDecimal migrations,
      BigDecimal activeHosts)
      implements Named {}

  @Override
  public List<Chart> charts() {
    return List.of(
        bars("Mean cost of a slot", Line::cost, Chart.best(optimum, lowerBound)),
        bars("Power, in watts", Line::power),
        bars("Shortage for each VM, in hosts", Line::shortage),
        bars("Migrations a slot", Line::migrations));
  }

  @Override
  public void print(PrintWriter out) {
    out.printf(
        Locale.ROOT,
        "VMs: %,d. Hosts: %,d. Slots: %,d. Most moves in a slot: %,d. Samples: %,d. Rows skipped: %,d.%n%n",
        vms,
        hosts,
        slots,
        maxMoves,
        records,
        skipped);
    TextTable.ofFigures(policies)
        .column("policy", Line::name)
        .column("cost", line -> fixed(line.cost(), 1))
        .column("ratio", line -> fixed(line.ratio(), 3))
        .column("power", line -> fixed(line.power(), 1))
        .column("shortage", line -> fixed(line.shortage(), 6))
        .column("migrations", line -> fixed(line.migrations(), 3))
        .column("active hosts", line -> fixed(line.activeHosts(), 2))
        .print(out);
    out.println();
    out.println(
        "Figures are means for a slot. Power is in watts; shortage is for each VM, in hosts.");
    out.println(
        optimum == null
            ? "The ratio is over a lower bound, "
                + fixed(lowerBound, 1)
                + ", for which moves are free and demand is known."
            : "The ratio is over the optimum with demand known in advance, "
                + fixed(optimum, 1)
                + ".");
  }

  private static String fixed(BigDecimal value, int decimals) {
    return value.setScale(decimals, RoundingMode.HALF_UP).toPlainString();
  }
}
