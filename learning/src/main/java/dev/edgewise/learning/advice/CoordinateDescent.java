package dev.edgewise.learning.advice;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;

/** The baseline that people follow by hand: from a random start, vary one thing at a time, once. */
final class CoordinateDescent extends WorkloadSearch {
  private record Axis(String name, Function<Configuration, Object> value) {}

  private static final Axis SIZE = new Axis("machine size", each -> each.machine().vcpus());
  private static final List<Axis> CLUSTER_AXES =
      List.of(
          new Axis("family", each -> List.of(each.machine().provider(), each.machine().family())),
          SIZE,
          new Axis("total of vCPUs", Configuration::vcpus));
  private static final List<Axis> MACHINE_AXES =
      List.of(
          new Axis("provider", each -> each.machine().provider()),
          SIZE,
          new Axis("memory per vCPU", each -> each.machine().memoryClass()));

  private final Configuration start;
  private final List<Axis> axes;

  CoordinateDescent(Question question, long seed) {
    super(question);
    Random random = Seeds.random(seed, 0);
    start = candidates.get(random.nextInt(candidates.size()));
    boolean clusters = candidates.stream().anyMatch(each -> each.nodes() != start.nodes());
    axes = Seeds.shuffled(clusters ? CLUSTER_AXES : MACHINE_AXES, random);
  }

  @Override
  public Step next(List<Run> runs) {
    Map<Configuration, Run> tried = tried(runs);
    Configuration centre = start;
    for (Axis axis : axes) {
      List<Run> swept = new ArrayList<>();
      for (Configuration each : line(centre, axis)) {
        Run run = tried.get(each);
        if (run == null) {
          return attempt(each, "it varies the " + axis.name() + " alone");
        }
        swept.add(run);
      }
      centre = goal.best(swept).map(Run::configuration).orElse(centre);
    }
    return new Step.Stop("each axis has been swept once");
  }

  private List<Configuration> line(Configuration through, Axis along) {
    List<Function<Configuration, Object>> fixed =
        axes.stream().filter(axis -> !axis.equals(along)).map(Axis::value).toList();
    return candidates.stream()
        .filter(
            each ->
                fixed.stream().allMatch(value -> value.apply(each).equals(value.apply(through))))
        .toList();
  }
}
