package dev.edgewise.loadtests.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Stream;

/** Draws charts as inline SVG. */
record Drawing(Markup page) {
  private static final double WIDTH = 760;
  private static final double LEFT = 140;
  private static final double RIGHT = 660;
  private static final double ROW = 26;
  private static final double TOP = 12;
  private static final double BOTTOM = 250;
  private static final int GRID_LINES = 4;
  private static final int COLOURS = 8;
  private static final int LONGEST_LABEL = 19;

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
    double most =
        Stream.concat(chart.bars().stream(), Stream.ofNullable(chart.mark()))
            .mapToDouble(Chart.Bar::value)
            .max()
            .orElse(0);
    DoubleUnaryOperator length = value -> value <= 0 ? 0 : (RIGHT - LEFT) * value / most;
    double height = ROW * chart.bars().size();
    canvas(chart, height + (chart.mark() == null ? 0 : ROW));
    for (int row = 0; row < chart.bars().size(); row++) {
      Chart.Bar bar = chart.bars().get(row);
      rowName(bar.name(), row);
      box(colour(row), row, LEFT, length.applyAsDouble(bar.value())).close();
      label(
          figure(bar.value()),
          LEFT + length.applyAsDouble(bar.value()) + 6,
          ROW * row + 17,
          "start");
    }
    if (chart.mark() != null) {
      double x = LEFT + length.applyAsDouble(chart.mark().value());
      line("mark", x, x, 0, height + 6);
      label(chart.mark().name() + ": " + figure(chart.mark().value()), x, height + 20, "middle");
    }
    page.close();
  }

  private void curves(Chart.Curves chart) {
    DoubleSummaryStatistics range =
        chart.series().stream()
            .flatMap(series -> series.values().stream())
            .mapToDouble(Double::doubleValue)
            .summaryStatistics();
    boolean logarithmic = chart.logarithmic() && range.getMin() > 0;
    DoubleUnaryOperator scaled = logarithmic ? Math::log : DoubleUnaryOperator.identity();
    double low = scaled.applyAsDouble(range.getMin());
    double span = range.getMax() > range.getMin() ? scaled.applyAsDouble(range.getMax()) - low : 1;
    IntToDoubleFunction x = step -> LEFT + (RIGHT - LEFT) * (step + 0.5) / chart.steps().size();
    DoubleUnaryOperator y =
        value -> BOTTOM - (BOTTOM - TOP) * (scaled.applyAsDouble(value) - low) / span;
    canvas(chart, BOTTOM + 2 * ROW);
    for (int line = 0; line <= GRID_LINES; line++) {
      double level = low + span * line / GRID_LINES;
      double value = logarithmic ? Math.exp(level) : level;
      line("grid", LEFT, RIGHT, y.applyAsDouble(value), y.applyAsDouble(value));
      label(figure(value), LEFT - 8, y.applyAsDouble(value) + 4, "end");
    }
    if (logarithmic) {
      label("log scale", 0, TOP + 4, "start");
    }
    for (int step = 0; step < chart.steps().size(); step += 1 + chart.steps().size() / 11) {
      label(chart.steps().get(step), x.applyAsDouble(step), BOTTOM + 20, "middle");
    }
    label(chart.across(), (LEFT + RIGHT) / 2, BOTTOM + 42, "middle");
    for (int index = 0; index < chart.series().size(); index++) {
      curve(chart.series().get(index), colour(index), x, y);
    }
    page.close().open("p");
    for (int index = 0; index < chart.series().size(); index++) {
      page.leaf("span", chart.series().get(index).name(), "class", "key " + colour(index));
    }
    page.close();
  }

  private void curve(
      Chart.Series series, String colour, IntToDoubleFunction x, DoubleUnaryOperator y) {
    List<String> points = new ArrayList<>();
    for (int step = 0; step < series.values().size(); step++) {
      double value = series.values().get(step);
      points.add(
          String.format(Locale.ROOT, "%.1f,%.1f", x.applyAsDouble(step), y.applyAsDouble(value)));
      page.open(
              "circle",
              "class",
              colour,
              "cx",
              x.applyAsDouble(step),
              "cy",
              y.applyAsDouble(value),
              "r",
              3.5)
          .leaf("title", series.name() + ": " + figure(value))
          .close();
    }
    page.leaf("polyline", "", "class", colour, "points", String.join(" ", points));
  }

  private void timeline(Chart.Timeline chart) {
    double first = chart.runs().stream().mapToDouble(Chart.Run::start).min().orElse(0);
    double last = chart.runs().stream().mapToDouble(Chart.Run::end).max().orElse(1);
    DoubleUnaryOperator x = time -> LEFT + (RIGHT - LEFT) * (time - first) / (last - first);
    double height = ROW * chart.lanes().size();
    canvas(chart, height + ROW);
    for (int lane = 0; lane < chart.lanes().size(); lane++) {
      rowName(chart.lanes().get(lane), lane);
    }
    for (Chart.Run run : chart.runs()) {
      double start = x.applyAsDouble(run.start());
      double width = Math.max(0.5, x.applyAsDouble(run.end()) - start);
      box(colour(run.job().hashCode()), run.lane(), start, width)
          .leaf("title", run.job() + ": " + figure(run.start()) + " to " + figure(run.end()))
          .close();
    }
    for (int tick = 0; tick <= GRID_LINES; tick++) {
      double time = first + (last - first) * tick / GRID_LINES;
      label(figure(time), x.applyAsDouble(time), height + 18, "middle");
    }
    page.close();
  }

  private void canvas(Chart chart, double height) {
    page.open(
        "svg",
        "viewBox",
        "0 0 " + WIDTH + " " + height,
        "role",
        "img",
        "aria-label",
        chart.title());
  }

  /** Opens a rectangle in a row. */
  private Markup box(String colour, int row, double x, double width) {
    return page.open(
        "rect", "class", colour, "x", x, "y", ROW * row + 4, "width", width, "height", ROW - 8);
  }

  private void line(String style, double x1, double x2, Number y1, double y2) {
    page.leaf("line", "", "class", style, "x1", x1, "x2", x2, "y1", y1, "y2", y2);
  }

  private void rowName(String name, int row) {
    label(
        name.length() > LONGEST_LABEL ? name.substring(0, LONGEST_LABEL - 1) + "…" : name,
        LEFT - 8,
        ROW * row + 17,
        "end");
  }

  private void label(String text, double x, double y, String anchor) {
    page.leaf("text", text, "x", x, "y", y, "text-anchor", anchor);
  }

  private static String colour(int index) {
    return "c" + Math.floorMod(index, COLOURS);
  }

  private static String figure(double value) {
    return Math.abs(value) >= 1_000
        ? String.format(Locale.ROOT, "%,.0f", value)
        : new BigDecimal(value, new MathContext(4)).stripTrailingZeros().toPlainString();
  }
}
