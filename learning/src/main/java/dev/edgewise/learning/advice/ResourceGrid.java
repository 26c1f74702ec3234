package dev.edgewise.learning.advice;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Configurations as points with three axes: a worker's vCPUs, its memory per vCPU, and workers. */
final class ResourceGrid {
  private final double[][] points;
  private final Map<Integer, int[]> moves = new HashMap<>();

  ResourceGrid(List<Configuration> candidates) {
    points =
        candidates.stream()
            .map(
                each ->
                    DoubleStream.of(
                            each.machine().vcpus(), each.machine().memoryClass(), each.nodes())
                        .map(Math::log)
                        .toArray())
            .toArray(double[][]::new);
  }

  /** Returns this point, any others in the same place, and those one step along one axis. */
  int[] movesFrom(int point) {
    return moves.computeIfAbsent(
        point,
        from ->
            IntStream.concat(
                    IntStream.range(0, points.length)
                        .filter(to -> Arrays.equals(points[to], points[from])),
                    IntStream.range(0, 3)
                        .flatMap(
                            axis -> IntStream.concat(step(from, axis, -1), step(from, axis, 1))))
                .distinct()
                .toArray());
  }

  // Price lists have holes, so a step goes to whatever strays least from the axis.
  private IntStream step(int from, int axis, int direction) {
    Comparator<Integer> nearness =
        Comparator.<Integer>comparingDouble(
                to -> apart(from, to, (axis + 1) % 3) + apart(from, to, (axis + 2) % 3))
            .thenComparingDouble(to -> apart(from, to, axis));
    List<Integer> ahead =
        IntStream.range(0, points.length)
            .filter(to -> direction * (points[to][axis] - points[from][axis]) > 0)
            .boxed()
            .sorted(nearness)
            .toList();
    return ahead.stream()
        .takeWhile(to -> nearness.compare(to, ahead.get(0)) == 0)
        .mapToInt(to -> to);
  }

  private double apart(int from, int to, int axis) {
    return Math.abs(points[to][axis] - points[from][axis]);
  }
}
