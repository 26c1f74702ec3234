package dev.edgewise.loadtests.functions;

import dev.edgewise.api.ByteSize;
import dev.edgewise.loadtests.report.Chart;
import dev.edgewise.loadtests.report.PolicyComparison;
import dev.edgewise.tables.output.Figures;
import dev.edgewise.tables.output.Skipped;
import dev.edgewise.tables.output.TextTable;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rules side by side. In JSON it has the shape of every replay.
 *
 * @param lowerBound in milliseconds of cold starts, like each cost
 * @param optimum always null, as it is never worked out
 */
public record FunctionResult(
    int records,
    long skipped,
    Map<String, Long> skippedByReason,
    long functions,
    ByteSize memory,
    long lowerBound,
    @Nullable Long optimum,
    List<Line> policies)
    implements PolicyComparison<FunctionResult.Line> {

  /** One rule. The calls that found no room are not among the cold starts, but cost as much. */
  public record Line(
      String name, long cost, @Nullable BigDecimal ratio, long coldStarts, long noRoom)
      implements Named {}

  @Override
  public List<Chart> charts() {
    return List.of(
        bars("Time in cold starts, in milliseconds", Line::cost, Chart.best(optimum, lowerBound)),
        bars("Cold starts", Line::coldStarts));
  }

  @Override
  public void print(PrintWriter out) {
    out.printf(
        "%s of %s, in %s. Their memory and start-up times are emulated.%n",
        Figures.count(records, "call"), Figures.count(functions, "function"), memory);
    Skipped.print(skippedByReason, out);
    out.println();
    TextTable.ofFigures(policies)
        .column("policy", Line::name)
        .column("in cold starts, ms", Line::cost)
        .column("ratio (at most)", line -> Objects.toString(line.ratio(), "-"))
        .column("cold starts", Line::coldStarts)
        .column("no room", Line::noRoom)
        .print(out);
    out.printf("%nLower bound on the optimum: %s ms.%n", Figures.of(lowerBound));
  }
}
