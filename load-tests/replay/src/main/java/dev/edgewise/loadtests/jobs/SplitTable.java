package dev.edgewise.loadtests.jobs;

import static java.util.Objects.requireNonNull;

import dev.edgewise.loadtests.report.Chart;
import dev.edgewise.tables.output.TextTable;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Shows the splits of several runs.
 *
 * @param splits by the name of the run, in the order to show them
 * @param focus the name of the run that the advice and the chart are about
 */
public record SplitTable(Map<String, RatioSplit> splits, String focus) {
  private record Line(String name, RatioSplit split) {}

  public void print(PrintWriter out) {
    TextTable<Line> table = TextTable.ofFigures(lines()).column(title(), Line::name);
    for (SplitPart part : SplitPart.values()) {
      table.column(part.title(), line -> part.of(line.split().shown()));
    }
    table
        .column("sum", line -> line.split().shown().total())
        .column("act on", line -> line.split().actOn())
        .print(out);
    out.println();
    out.println(
        "Running, queueing and transfer are measured in a replay with exact sizes. Misjudged size is what");
    out.println(
        "not knowing them adds to that replay, and overhead is what a live run adds to its replay.");
    out.println("For %s, act on %s: %s.".formatted(focus, focused().actOn(), focused().advice()));
  }

  public Chart chart() {
    return Chart.bars(
        "%s: %s".formatted(focus, title()),
        List.of(SplitPart.values()),
        SplitPart::title,
        part -> part.of(focused().shown()),
        null,
        Chart.Better.NEITHER);
  }

  private String title() {
    return focused().ofRatio() == null ? "cost by cause" : "ratio by cause";
  }

  private RatioSplit focused() {
    return requireNonNull(splits.get(focus));
  }

  private List<Line> lines() {
    List<Line> lines = new ArrayList<>();
    splits.forEach(
        (name, split) -> {
          lines.add(new Line(name, split));
          if (split.tenants().size() > 1) {
            split.tenants().forEach((tenant, own) -> lines.add(new Line("  " + tenant, own)));
          }
        });
    return lines;
  }
}
