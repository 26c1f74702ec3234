package dev.edgewise.loadtests.cache;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.edgewise.cache.policy.Costs;
import dev.edgewise.loadtests.report.Chart;
import dev.edgewise.loadtests.report.PolicyComparison;
import dev.edgewise.tables.output.Figures;
import dev.edgewise.tables.output.Skipped;
import dev.edgewise.tables.output.TextTable;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The policies side by side at one cache size. In JSON it has the shape of every replay.
 *
 * @param slots of each cache
 * @param ratioLabel {@code exact} against the optimum, {@code at most} against the bound
 * @param sweep the same comparison at other sizes
 */
public record CacheResult(
    int records,
    long skipped,
    Map<String, Long> skippedByReason,
    int keys,
    int caches,
    int slots,
    Costs costs,
    @Nullable Long lowerBound,
    @Nullable Long optimum,
    @Nullable String ratioLabel,
    List<Line> policies,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<CacheResult> sweep)
    implements PolicyComparison<CacheResult.Line> {

  /** One policy. A request is a hit, a relay or a bypass after any fetch that it caused. */
  public record Line(
      String name,
      long cost,
      @Nullable BigDecimal ratio,
      long hits,
      long relays,
      long bypasses,
      long fetches)
      implements Named {}

  public CacheResult withSweep(List<CacheResult> others) {
    return new CacheResult(
        records,
        skipped,
        skippedByReason,
        keys,
        caches,
        slots,
        costs,
        lowerBound,
        optimum,
        ratioLabel,
        policies,
        others);
  }

  @Override
  public List<Chart> charts() {
    List<Chart.Series> bySize =
        new ArrayList<>(
            curves(
                line ->
                    sweep.stream().map(size -> size.policies.get(policies.indexOf(line)).cost())));
    if (lowerBound != null) {
      bySize.add(
          Chart.Series.of(
              "lower bound", sweep.stream().map(size -> requireNonNull(size.lowerBound))));
    }
    List<String> sizes = sweep.stream().map(size -> String.valueOf(size.slots)).toList();
    return List.of(
        bars(
            "Cost, where a fetch costs " + costs.fetch(),
            Line::cost,
            Chart.best(optimum, lowerBound)),
        new Chart.Curves(
            "Cost by cache size", "cost", "slots in each cache", sizes, bySize, false));
  }

  @Override
  public void print(PrintWriter out) {
    out.printf(
        Locale.ROOT,
        "%,d requests for %,d keys; %,d caches of %,d slots; relay %d, bypass %d, fetch %d.%n",
        records,
        keys,
        caches,
        slots,
        costs.relay(),
        costs.bypass(),
        costs.fetch());
    Skipped.print(skippedByReason, out);
    out.println();
    TextTable.ofFigures(policies)
        .column("policy", Line::name)
        .column("cost", Line::cost)
        .column(
            ratioLabel == null ? "ratio" : "ratio (" + ratioLabel + ")",
            line -> Objects.toString(line.ratio(), "-"))
        .column("hits", Line::hits)
        .column("relays", Line::relays)
        .column("bypasses", Line::bypasses)
        .column("fetches", Line::fetches)
        .print(out);
    out.println();
    out.println("A request counts as a hit even if its file was fetched for it.");
    if (lowerBound != null) {
      out.println(
          optimum != null
              ? "Exact optimum: " + Figures.of(optimum) + "."
              : "Certified lower bound on the optimum: " + Figures.of(lowerBound) + ".");
    }
    if (!sweep.isEmpty()) {
      out.println();
      printSweep(out);
    }
  }

  private void printSweep(PrintWriter out) {
    TextTable<CacheResult> table =
        TextTable.ofFigures(sweep)
            .column("cost by slots", CacheResult::slots)
            .column("lower bound", CacheResult::lowerBound);
    for (Line line : policies) {
      table.column(line.name(), size -> size.policies.get(policies.indexOf(line)).cost());
    }
    table.print(out);
  }
}
