package dev.edgewise.loadtests.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.simulation.Simulation;
import dev.edgewise.algorithms.ondisc.simulation.SizeKnowledge;
import dev.edgewise.algorithms.ondisc.simulation.Speed;
import dev.edgewise.loadtests.trace.PublicTraces;
import dev.edgewise.tables.input.DataFiles;
import dev.edgewise.tables.input.Progress;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PublicTracesTest {
  @ParameterizedTest
  @CsvSource({
    "swf/NASA-iPSC-1993-3.1-cln.swf.gz, 18239",
    "swf/HPC2N-2002-head.swf, 3170",
    "swf/RICC-2010-2-head.swf.gz, 60000",
    "google-2011-job_events, 13507",
    "azure-functions-2021-head.csv, 199"
  })
  void everyJobIsUsedOrCounted(String name, long jobs) {
    JobTrace trace = read(name, Integer.MAX_VALUE);
    Map<String, Long> skipped = new HashMap<>(trace.skipped());
    skipped.remove("a job submitted again");
    assertThat(trace.jobs().size() + skipped.values().stream().mapToLong(Long::longValue).sum())
        .isEqualTo(jobs);
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "swf/NASA-iPSC-1993-3.1-cln.swf.gz",
        "swf/HPC2N-2002-head.swf",
        "swf/RICC-2010-2-head.swf.gz",
        "google-2011-job_events",
        "azure-functions-2021-head.csv"
      })
  void onDiscIsNearTheBoundAndAheadOfEveryBaseline(String name) {
    Workload workload = Workload.of(read(name, 2000), new SyntheticTopology(8, 0.8, 1));
    CostBounds bounds = CostBounds.of(workload.instance(), Progress.SILENT);

    List<PolicyResult> rows =
        new JobReplay(List.of(Policy.values()), Speed.ONE, 0, SizeKnowledge.EXACT)
            .run(workload, bounds, piece -> {}, Progress.SILENT)
            .policies();

    PolicyResult onDisc = rows.get(0);
    assertThat(onDisc.ratio()).isBetween(BigDecimal.ONE, new BigDecimal("1.25"));
    assertThat(rows.subList(1, 5))
        .allSatisfy(baseline -> assertThat(baseline.cost()).isGreaterThan(onDisc.cost()));
  }

  @ParameterizedTest
  @CsvSource({
    "swf/NASA-iPSC-1993-3.1-cln.swf.gz, 0.85",
    "swf/HPC2N-2002-head.swf, 0.85",
    "swf/RICC-2010-2-head.swf.gz, 1",
    "google-2011-job_events, 1",
    "azure-functions-2021-head.csv, 1"
  })
  void onDiscPlusLeadsWithHiddenSizesAndKeepsUpWithExactOnes(String name, double ofOnDisc) {
    Instance instance = new SyntheticTopology(3, 4, false, false, 0.8, 1).place(read(name, 2000));
    double hidden = cost(instance, Policy.ONDISC_PLUS, SizeKnowledge.HIDDEN);

    for (Policy rival : EnumSet.complementOf(EnumSet.of(Policy.ONDISC_PLUS))) {
      assertThat(hidden / cost(instance, rival, SizeKnowledge.HIDDEN))
          .as(rival.label())
          .isLessThan(rival == Policy.ONDISC ? ofOnDisc : 1);
    }
    assertThat(
            cost(instance, Policy.ONDISC_PLUS, SizeKnowledge.EXACT)
                / cost(instance, Policy.ONDISC, SizeKnowledge.EXACT))
        .isLessThan(1.02);
  }

  private static double cost(Instance instance, Policy policy, SizeKnowledge sizes) {
    return Simulation.run(instance, new Simulation.Settings(policy, Speed.ONE, 0, sizes)).cost();
  }

  private static JobTrace read(String name, int limit) {
    List<Path> files = DataFiles.expand(List.of(PublicTraces.find("jobs/" + name)));
    return JobTrace.read(files, JobFormat.of(null, files), limit, Progress.SILENT);
  }
}
