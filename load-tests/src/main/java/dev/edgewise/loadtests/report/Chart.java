package dev.edgewise.loadtests.report;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Something to draw. */
public sealed interface Chart {
  String title();

  /** A named amount. */
  record Bar(String name, double value) {}

  /** Amounts side by side, and the mark that they are measured against. */
  record Bars(String title, List<Bar> bars, @Nullable Bar mark) implements Chart {}

  /** One value for each step of a chart. */
  record Series(String name, List<Double> values) {}

  /** Curves over evenly spaced steps. */
  record Curves(
      String title, String across, List<String> steps, List<Series> series, boolean logarithmic)
      implements Chart {}

  /** An uninterrupted run of a job. */
  record Run(int lane, String job, double start, double end) {}

  /** What ran where, and when. */
  record Timeline(String title, List<String> lanes, List<Run> runs) implements Chart {}
}
