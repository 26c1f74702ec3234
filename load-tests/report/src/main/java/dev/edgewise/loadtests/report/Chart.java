package dev.edgewise.loadtests.report;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Something to draw. */
public sealed interface Chart {
  String title();

  /** A named amount. */
  record Bar(String name, double value) {}

  /** Amounts side by side, and the mark that they are measured against. */
  record Bars(String title, List<Bar> bars, @Nullable Bar mark) implements Chart {}

  /** One value for each step of a chart. */
  record Series(String name, List<Double> values) {
    public static Series of(String name, Stream<? extends Number> values) {
      return new Series(name, values.map(Number::doubleValue).toList());
    }
  }

  /** Curves over evenly spaced steps. */
  record Curves(
      String title, String across, List<String> steps, List<Series> series, boolean logarithmic)
      implements Chart {}

  /** An uninterrupted run of a job. */
  record Run(int lane, String job, double start, double end) {}

  /** What ran where, and when. */
  record Timeline(String title, List<String> lanes, List<Run> runs) implements Chart {}

  static <T> Chart bars(
      String title,
      List<T> rows,
      Function<T, String> name,
      Function<T, Number> value,
      @Nullable Bar mark) {
    return new Bars(
        title,
        rows.stream().map(row -> new Bar(name.apply(row), value.apply(row).doubleValue())).toList(),
        mark);
  }

  /** Returns a mark for the optimum, else for the lower bound; null if neither is known. */
  static @Nullable Bar best(@Nullable Number optimum, @Nullable Number bound) {
    if (optimum != null) {
      return new Bar("optimum", optimum.doubleValue());
    }
    return bound == null ? null : new Bar("lower bound", bound.doubleValue());
  }
}
