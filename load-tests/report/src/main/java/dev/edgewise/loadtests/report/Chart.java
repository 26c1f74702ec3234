package dev.edgewise.loadtests.report;

import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Something to draw. */
public sealed interface Chart {
  String title();

  /** A named amount. */
  record Bar(String name, double value) {}

  /** Which end of an amount is the good one. */
  enum Better {
    LOWER,
    HIGHER,
    /** The bars are parts or cases, and not rivals. */
    NEITHER
  }

  /** Amounts side by side, the best first, and the mark that they are measured against. */
  record Bars(String title, List<Bar> bars, @Nullable Bar mark, Better better) implements Chart {
    public Bars {
      int sign = better == Better.LOWER ? 1 : better == Better.HIGHER ? -1 : 0;
      bars =
          bars.stream()
              .sorted(Comparator.comparingDouble(bar -> sign == 0 ? 0 : sign * bar.value()))
              .toList();
    }

    /** Returns the bars that no other beats; none unless there are rivals. */
    List<Bar> winners() {
      return better == Better.NEITHER || bars.size() < 2
          ? List.of()
          : bars.stream().filter(bar -> bar.value() == bars.get(0).value()).toList();
    }
  }

  /** One value for each step of a chart. */
  record Series(String name, List<Double> values) {
    public static Series of(String name, Stream<? extends Number> values) {
      return new Series(name, values.map(Number::doubleValue).toList());
    }
  }

  /**
   * Curves over evenly spaced steps, where lower is better. Both axes are named, with their units.
   */
  record Curves(
      String title,
      String up,
      String across,
      List<String> steps,
      List<Series> series,
      boolean logarithmic)
      implements Chart {}

  /** An uninterrupted run of a job. */
  record Run(int lane, String job, double start, double end) {}

  /** What ran where, and when. */
  record Timeline(String title, String across, List<String> lanes, List<Run> runs)
      implements Chart {}

  static <T> Chart bars(
      String title,
      List<T> rows,
      Function<T, String> name,
      Function<T, Number> value,
      @Nullable Bar mark,
      Better better) {
    return new Bars(
        title,
        rows.stream().map(row -> new Bar(name.apply(row), value.apply(row).doubleValue())).toList(),
        mark,
        better);
  }

  /** Returns a mark for the optimum, else for the lower bound; null if neither is known. */
  static @Nullable Bar best(@Nullable Number optimum, @Nullable Number bound) {
    if (optimum != null) {
      return new Bar("optimum", optimum.doubleValue());
    }
    return bound == null ? null : new Bar("lower bound", bound.doubleValue());
  }
}
