package dev.edgewise.learning.advice;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A made-up price list, and workloads whose run times follow a formula. */
final class Cloud {
  static final List<Configuration> GRID =
      Stream.of(2, 4, 8)
          .flatMap(
              gib ->
                  Stream.of(2, 4, 8)
                      .map(
                          vcpus ->
                              new MachineType(
                                  "m%d-c%d".formatted(gib, vcpus),
                                  "",
                                  "m" + gib,
                                  vcpus,
                                  gib * vcpus,
                                  vcpus * (0.04 + 0.004 * gib))))
          .flatMap(type -> Stream.of(1, 2, 4, 8, 16).map(nodes -> new Configuration(type, nodes)))
          .toList();
  static final Goal CHEAPEST = new Goal(Objective.COST);

  private Cloud() {}

  /**
   * A workload's name starts with the GiB that it needs. With less it is slow, and with far less it
   * fails.
   */
  static Run run(String workload, Configuration on) {
    int needs = Integer.parseInt(workload.replaceAll("-.*", ""));
    double shortage = Math.max(1, needs / on.memoryGib());
    return new Run(
        workload,
        on,
        (60 + 5.0 * on.nodes() + 3_600 / on.vcpus()) * shortage,
        shortage <= 8,
        Map.of("memory used", 100.0 * needs / on.memoryGib()));
  }

  static List<Run> everywhere(String workload) {
    return GRID.stream().map(each -> run(workload, each)).toList();
  }

  static Question question(Goal goal, History history, String... workloads) {
    return new Question(List.of(workloads), GRID, goal, history, false);
  }

  /** Returns seven small workloads and six large ones. */
  static History history() {
    return History.of(
        IntStream.range(0, 13)
            .mapToObj(i -> (i < 7 ? 16 : 110 + i) + "-past" + i)
            .flatMap(name -> everywhere(name).stream())
            .toList());
  }

  static List<Run> drive(Search search, int maxTrials) {
    List<Run> runs = new ArrayList<>();
    while (runs.size() < maxTrials && search.next(runs) instanceof Step.Try trial) {
      runs.add(run(trial.workload(), trial.configuration()));
    }
    return runs;
  }

  static double overOptimum(Goal goal, String workload, Configuration answer) {
    return goal.score(run(workload, answer))
        / goal.score(goal.best(everywhere(workload)).orElseThrow());
  }
}
