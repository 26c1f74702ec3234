package dev.edgewise.loadtests.report;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * Draws charts. Every width is a percentage, so they fit any screen with their text at full size.
 */
record Drawing(Markup page) {
  private static final double ROW = 26;
  private static final double TOP = 12;
  private static final double BOTTOM = 250;
  private static final int MOST_STEP_LABELS = 6;
  private static final int COLOURS = 8;
  private static final int LONGEST_LANE_NAME = 11;

  void draw(Chart chart) {
    page.open("section").leaf("h2", chart.title());
    if (chart instanceof Chart.Bars bars) {
      bars(bars);
    } else if (chart instanceof Chart.Curves curves) {
      curves(curves);
    } else {
      timeline((Chart.Timeline) chart);
    }
    page.close();
  }

  private void bars(Chart.Bars chart) {
    Chart.Bar mark = chart.mark();
    double most =
        Stream.concat(chart.bars().stream(), Stream.ofNullable(mark))
            .mapToDouble(Chart.Bar::value)
            .max()
            .orElse(0);
    DoubleFunction<String> length = value -> percent(value <= 0 ? 0 : value / most);
    String better =
        switch (chart.better()) {
          case LOWER -> "Shorter is better. ";
          case HIGHER -> "Longer is better. ";
          case NEITHER -> "";
        };
    note(
        better
            + (mark == null
                ? ""
                : "The dashed line marks %s (%s)."
                    .formatted(Axis.figure(mark.value()), mark.name())));
    List<Chart.Bar> winners = chart.winners();
    for (Chart.Bar bar : chart.bars()) {
      boolean wins = winners.contains(bar) && winners.size() < chart.bars().size();
      page.open("div", "class", wins ? "bar best" : "bar");
      page.leaf("span", bar.name() + (wins ? " (best)" : ""))
          .leaf("span", Axis.figure(bar.value()));
      page.open("svg", "height", 16, "aria-hidden", true);
      page.leaf("rect", "", "y", 2, "width", length.apply(bar.value()), "height", 12);
      if (mark != null) {
        line("mark", length.apply(mark.value()), 0, length.apply(mark.value()), 16);
      }
      page.close().close();
    }
  }

  private void curves(Chart.Curves chart) {
    DoubleSummaryStatistics range =
        chart.series().stream()
            .flatMap(series -> series.values().stream())
            .mapToDouble(Double::doubleValue)
            .summaryStatistics();
    if (range.getCount() == 0) {
      note("There is nothing to draw.");
      return;
    }
    Axis up = Axis.covering(range.getMin(), range.getMax(), chart.logarithmic());
    int steps = chart.steps().size();
    IntFunction<String> x = step -> percent((step + 0.5) / steps);
    DoubleUnaryOperator y = value -> BOTTOM - (BOTTOM - TOP) * up.share(value);
    note(
        "Upwards: %s%s. Lower is better."
            .formatted(chart.up(), up.logarithmic() ? ", on a log scale" : ""));
    canvas(chart, BOTTOM + 3 * ROW);
    for (double tick : up.ticks()) {
      line("grid", "0", y.applyAsDouble(tick), "100%", y.applyAsDouble(tick));
      label(Axis.figure(tick), "-8", y.applyAsDouble(tick) + 4, "end");
    }
    int stride = (steps + MOST_STEP_LABELS - 1) / MOST_STEP_LABELS;
    boolean isCrowded = chart.steps().stream().anyMatch(step -> step.length() > MOST_STEP_LABELS);
    for (int step = 0; step < steps; step += stride) {
      // Long labels take turns on two lines, or they would collide on a phone.
      label(
          chart.steps().get(step),
          x.apply(step),
          BOTTOM + (isCrowded && step / stride % 2 == 1 ? 36 : 20),
          "middle");
    }
    label(chart.across(), "50%", BOTTOM + 58, "middle");
    for (int index = 0; index < chart.series().size(); index++) {
      curve(chart.series().get(index), styleOfSeries(index), x, y);
    }
    page.close().open("p");
    for (int index = 0; index < chart.series().size(); index++) {
      page.leaf("span", chart.series().get(index).name(), "class", "key " + styleOfSeries(index));
    }
    page.close();
  }

  private void curve(
      Chart.Series series, String style, IntFunction<String> x, DoubleUnaryOperator y) {
    List<Double> values = series.values();
    for (int step = 0; step < values.size(); step++) {
      double height = y.applyAsDouble(values.get(step));
      if (step > 0) {
        line(
            "curve " + style,
            x.apply(step - 1),
            y.applyAsDouble(values.get(step - 1)),
            x.apply(step),
            height);
      }
      page.open("circle", "class", style, "cx", x.apply(step), "cy", height, "r", 3.5)
          .leaf("title", series.name() + ": " + Axis.figure(values.get(step)))
          .close();
    }
  }

  private void timeline(Chart.Timeline chart) {
    Axis time =
        Axis.covering(
            chart.runs().stream().mapToDouble(Chart.Run::start).min().orElse(0),
            chart.runs().stream().mapToDouble(Chart.Run::end).max().orElse(1),
            false);
    double height = ROW * chart.lanes().size();
    canvas(chart, height + 2.5 * ROW);
    for (int lane = 0; lane < chart.lanes().size(); lane++) {
      String name = chart.lanes().get(lane);
      label(
          name.length() > LONGEST_LANE_NAME
              ? "…" + name.substring(name.length() - LONGEST_LANE_NAME + 1)
              : name,
          "-8",
          ROW * lane + 17,
          "end");
    }
    for (Chart.Run run : chart.runs()) {
      double start = time.share(run.start());
      page.open(
              "rect",
              "class",
              colour(run.job().hashCode()),
              "x",
              percent(start),
              "y",
              ROW * run.lane() + 4,
              "width",
              percent(Math.max(0.001, time.share(run.end()) - start)),
              "height",
              ROW - 8)
          .leaf(
              "title",
              run.job() + ": " + Axis.figure(run.start()) + " to " + Axis.figure(run.end()))
          .close();
    }
    for (int tick = 0; tick < time.ticks().size(); tick++) {
      double at = time.ticks().get(tick);
      label(
          Axis.figure(at),
          percent(time.share(at)),
          height + (at >= 10_000 && tick % 2 == 1 ? 32 : 18),
          "middle");
    }
    label(chart.across(), "50%", height + 54, "middle");
    page.close();
  }

  private void note(String text) {
    page.leaf("p", text, "class", "note");
  }

  private void canvas(Chart chart, double height) {
    page.open("svg", "class", "plot", "height", height, "role", "img", "aria-label", chart.title());
  }

  private void line(String style, String x1, double y1, String x2, double y2) {
    page.leaf("line", "", "class", style, "x1", x1, "x2", x2, "y1", y1, "y2", y2);
  }

  private void label(String text, String x, double y, String anchor) {
    page.leaf("text", text, "x", x, "y", y, "text-anchor", anchor);
  }

  private static String percent(double share) {
    return String.format(Locale.ROOT, "%.2f%%", 100 * share);
  }

  /** When the colours run out, they come round again with dashes. */
  private static String styleOfSeries(int index) {
    return colour(index) + (index < COLOURS ? "" : " dashed");
  }

  private static String colour(int index) {
    return "c" + Math.floorMod(index, COLOURS);
  }
}
