package dev.edgewise.loadtests.tenants;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.edgewise.loadtests.report.Chart;
import dev.edgewise.loadtests.report.PolicyComparison;
import dev.edgewise.tables.output.SafeText;
import dev.edgewise.tables.output.Skipped;
import dev.edgewise.tables.output.TextTable;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The policies side by side, in seconds. In JSON it has the shape of every replay; the bound, the
 * optimum and the ratios are null, since the best cost is 0.
 */
public record TenantResult(
    int records,
    long skipped,
    Map<String, Long> skippedByReason,
    int nodes,
    @Nullable Long lowerBound,
    @Nullable Long optimum,
    List<Line> policies,
    List<Tenant> tenants,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> assignedTenants)
    implements PolicyComparison<TenantResult.Line> {

  /** One policy. Its cost is the sum of what jobs waited longer than in their private clusters. */
  public record Line(
      String name,
      long cost,
      @Nullable BigDecimal ratio,
      long delayedJobs,
      long maxExcess,
      long meanWait)
      implements Named {}

  /** One tenant, with its share of each policy's cost. */
  public record Tenant(
      String name, int devices, int jobs, long privateMeanWait, Map<String, Long> excess) {}

  @Override
  public List<Chart> charts() {
    List<Chart> charts = new ArrayList<>();
    charts.add(bars("Wait beyond that in private clusters, in seconds", Line::cost));
    charts.add(bars("Mean wait, in seconds", Line::meanWait));
    for (Line line : policies) {
      if (line.cost() > 0) {
        Function<Tenant, Number> excess = tenant -> tenant.excess().getOrDefault(line.name(), 0L);
        String title = "Excess wait by tenant under " + line.name() + ", in seconds";
        charts.add(Chart.bars(title, tenants, Tenant::name, excess, null, Chart.Better.NEITHER));
      }
    }
    return charts;
  }

  @Override
  public void print(PrintWriter out) {
    out.printf(
        Locale.ROOT,
        "Jobs: %,d. Tenants: %,d. Nodes: %,d. Times are in seconds.%n",
        records,
        tenants.size(),
        nodes);
    Skipped.print(skippedByReason, out);
    if (!assignedTenants.isEmpty()) {
      out.println(
          SafeText.forTerminal(
              "No virtual cluster is named after a tenant of the trace, so they were dealt out: "
                  + assignedTenants));
    }
    out.println();
    TextTable.ofFigures(policies)
        .column("policy", Line::name)
        .column("excess wait", Line::cost)
        .column("jobs delayed", Line::delayedJobs)
        .column("largest excess", Line::maxExcess)
        .column("mean wait", Line::meanWait)
        .print(out);
    out.println();
    TextTable<Tenant> byTenant =
        TextTable.ofFigures(tenants)
            .column("tenant", Tenant::name)
            .column("devices", Tenant::devices)
            .column("jobs", Tenant::jobs)
            .column("mean wait if private", Tenant::privateMeanWait);
    for (Line line : policies) {
      byTenant.column("excess, " + line.name(), tenant -> tenant.excess().get(line.name()));
    }
    byTenant.print(out);
  }
}
