package dev.edgewise.loadtests.report;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A result with one line for each policy. */
public interface PolicyComparison<L extends PolicyComparison.Named> extends Reportable {
  /** One policy's figures. */
  interface Named {
    String name();
  }

  List<L> policies();

  /** Draws a bar for each policy, of an amount of which less is better. */
  default Chart bars(String title, Function<L, Number> value) {
    return bars(title, value, null);
  }

  default Chart bars(String title, Function<L, Number> value, Chart.@Nullable Bar mark) {
    return Chart.bars(title, policies(), L::name, value, mark, Chart.Better.LOWER);
  }

  /** Returns a curve for each policy. */
  default List<Chart.Series> curves(Function<L, Stream<? extends Number>> values) {
    return policies().stream()
        .map(line -> Chart.Series.of(line.name(), values.apply(line)))
        .toList();
  }
}
