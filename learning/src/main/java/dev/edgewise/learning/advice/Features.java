package dev.edgewise.learning.advice;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import org.apache.commons.math3.stat.StatUtils;

/** Places configurations in the unit cube, so that similar ones lie close together. */
final class Features {
  static final int MACHINE_SIZE = 1;
  static final int TOTAL_MEMORY = 2;

  /** Further providers share the absence of a flag. */
  private static final int MAX_PROVIDER_FLAGS = 16;

  private final Map<Configuration, double[]> points = new HashMap<>();
  private final int dimensions;

  Features(List<Configuration> candidates) {
    List<ToDoubleFunction<Configuration>> measures = new ArrayList<>();
    measures.add(each -> Math.log(each.vcpus()));
    measures.add(each -> Math.log(each.machine().vcpus()));
    measures.add(each -> Math.log(each.memoryGib()));
    measures.add(each -> Math.log(each.machine().gibPerVcpu()));
    measures.add(each -> Math.log(each.machine().pricePerHour() / each.machine().vcpus()));
    candidates.stream()
        .map(each -> each.machine().provider())
        .distinct()
        .limit(MAX_PROVIDER_FLAGS)
        .forEach(
            provider -> measures.add(each -> each.machine().provider().equals(provider) ? 1 : 0));
    List<double[]> columns =
        measures.stream()
            .map(measure -> scaled(candidates.stream().mapToDouble(measure).toArray()))
            .toList();
    dimensions = columns.size();
    for (int i = 0; i < candidates.size(); i++) {
      int row = i;
      points.put(candidates.get(i), columns.stream().mapToDouble(column -> column[row]).toArray());
    }
  }

  int dimensions() {
    return dimensions;
  }

  double[] of(Configuration candidate) {
    return requireNonNull(points.get(candidate));
  }

  private static double[] scaled(double[] values) {
    double least = StatUtils.min(values);
    double range = StatUtils.max(values) - least;
    // A range that is only rounding error must not be blown up to the whole axis.
    return DoubleStream.of(values)
        .map(value -> range < 1e-9 ? 0 : (value - least) / range)
        .toArray();
  }
}
