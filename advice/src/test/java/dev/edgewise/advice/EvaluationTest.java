package dev.edgewise.advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.edgewise.learning.advice.Method;
import dev.edgewise.learning.advice.Objective;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EvaluationTest {
  @TempDir Path directory;

  private static EvaluationResult published(String table, Objective objective, Method... methods) {
    AdviceFiles tables =
        new AdviceFiles(
            PublicTraces.find("cloud-configs/" + table + ".csv"),
            PublicTraces.find("cloud-configs/vm_types.csv"),
            null,
            new ColumnMapping(List.of()));
    return new Evaluation(tables, objective, false, 1, 4, Progress.SILENT).run(List.of(methods));
  }

  private static void assertReaches(EvaluationResult.Line line, double within10, double trials) {
    assertThat(line.within10().doubleValue()).as(line.name()).isGreaterThanOrEqualTo(within10);
    assertThat(line.trials().doubleValue()).as(line.name()).isLessThanOrEqualTo(trials);
    assertThat(line.within10()).isGreaterThan(line.randomWithin10());
  }

  @Test
  void theApplicationUnderTestIsInNoHistory() throws IOException {
    // Each application is fast on a type of its own, so only a look at itself could name that type.
    StringBuilder text =
        new StringBuilder("workload,app,vm_type,runtime_s,load,vcpu,memory_gib,usd_per_hour\n");
    for (int workload = 0; workload < 16; workload++) {
      for (int type = 0; type < 4; type++) {
        text.append(
            "w%d,a%d,t%d,%d,%d,2,4,1\n"
                .formatted(workload, workload / 4, type, type == workload / 4 ? 10 : 99, workload));
      }
    }
    AdviceFiles tables =
        new AdviceFiles(
            Files.writeString(directory.resolve("table.csv"), text),
            null,
            null,
            new ColumnMapping(List.of()));

    EvaluationResult.Line scout =
        new Evaluation(tables, Objective.COST, false, 1, 1, Progress.SILENT)
            .run(List.of(Method.SCOUT))
            .policies()
            .get(0);

    assertThat(scout.historicalBestWithin10()).isZero();
    assertThat(scout.within10()).isZero();
    assertThat(scout.randomWithin10().doubleValue())
        .isCloseTo(scout.trials().doubleValue() / 4, within(0.001));
  }

  @Test
  void cherryPickReachesItsTargets() {
    assertReaches(
        published("scout_multinode", Objective.COST, Method.CHERRYPICK).policies().get(0),
        0.62,
        13);
    assertReaches(
        published("cherrypick", Objective.COST, Method.CHERRYPICK).policies().get(0), 0.85, 13);
  }

  @Test
  void scoutAndMickyReachTheirTargetsAndRandomSearchItsFormula() {
    EvaluationResult lumos =
        published(
            "lumos_singlenode", Objective.COST_TIME, Method.SCOUT, Method.MICKY, Method.RANDOM);
    EvaluationResult.Line random = lumos.policies().get(2);

    assertThat(lumos.workloads()).isEqualTo(78);
    assertReaches(lumos.policies().get(0), 0.79, 3);
    assertReaches(lumos.policies().get(1), 0.60, 1.5);
    assertThat(random.within10().doubleValue())
        .isCloseTo(random.randomWithin10().doubleValue(), within(0.08));
  }

  @Test
  void smartYarnKeepsDeadlinesAndSpendsLessThanTheLargestOrRandomSearch() {
    Map<String, EvaluationResult.Spend> spends =
        published("scout_multinode", Objective.COST, Method.SMARTYARN).recurring().stream()
            .collect(Collectors.toMap(EvaluationResult.Spend::name, each -> each));

    assertThat(spends.get("smartyarn").missed().doubleValue()).isLessThanOrEqualTo(0.05);
    assertThat(spends.get("smartyarn").spend())
        .isGreaterThan(spends.get("optimum").spend())
        .isLessThan(spends.get("largest").spend())
        .isLessThan(spends.get("random").spend());
  }
}
