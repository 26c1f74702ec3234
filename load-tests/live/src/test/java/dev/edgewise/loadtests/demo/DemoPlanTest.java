package dev.edgewise.loadtests.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.loadtests.jobs.JobTrace;
import dev.edgewise.loadtests.jobs.TraceJob;
import dev.edgewise.tables.input.BadInputException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class DemoPlanTest {
  @Test
  void theSeedFixesThePlan() {
    assertThat(generated(1).arrivals())
        .isEqualTo(generated(1).arrivals())
        .isNotEqualTo(generated(2).arrivals());
  }

  @Test
  void aTraceKeepsItsProportionsAndAsksForTheLoad() {
    JobTrace trace =
        new JobTrace(
            List.of(
                new TraceJob("a", 1_000, 3_600),
                new TraceJob("b", 1_010, 7_200),
                new TraceJob("c", 1_040, 10_800)),
            Map.of());

    List<DemoPlan.Arrival> jobs = DemoPlan.of(trace, 0.5, 1).arrivals();

    assertThat(jobs).map(DemoPlan.Arrival::workMs).containsExactly(40L, 80L, 120L);
    // 240 ms of work at half of a capacity of 3.1 takes 155 ms.
    assertThat(jobs).map(DemoPlan.Arrival::releaseMs).containsExactly(0L, 39L, 155L);
  }

  @Test
  void aGiantIsScaledToTheLimitAndTheDwarfsAreLengthenedAndCounted() {
    List<TraceJob> jobs = new ArrayList<>(List.of(new TraceJob("giant", 0, 1e6)));
    for (int i = 0; i < 199; i++) {
      jobs.add(new TraceJob("dwarf" + i, 0, 1));
    }

    DemoPlan plan = DemoPlan.of(new JobTrace(jobs, Map.of()), 0.8, 1);

    assertThat(plan.arrivals())
        .map(DemoPlan.Arrival::workMs)
        .startsWith(3_000L)
        .containsOnly(3_000L, 2L);
    assertThat(plan.lengthened()).isEqualTo(199);
    assertThat(plan.lastReleaseMs()).isZero();
  }

  @Test
  void noTimeInTheInstanceIsLongerThanTheLiveOne() {
    DemoPlan plan = generated(3);
    List<Job> modelled = plan.instance().jobs();

    for (int index = 0; index < modelled.size(); index++) {
      DemoPlan.Arrival live = plan.arrivals().get(index);
      Job model = modelled.get(index);
      assertThat(model.id()).isEqualTo(live.id());
      assertThat(model.release()).isEqualTo(live.releaseMs());
      assertThat(model.soloTime(live.home())).isEqualTo(model.processing().on(live.home()));
      for (int node = 0; node < DemoSite.NODES.size(); node++) {
        double liveMs = (double) live.workMs() / DemoSite.NODES.get(node).speed();
        assertThat((double) model.processing().on(node))
            .isPositive()
            .isLessThanOrEqualTo(liveMs)
            .isCloseTo(liveMs, within(1.0));
      }
    }
  }

  @Test
  void generatedKindsHintAtSizesWithoutGivingThemAway() {
    Map<String, LongSummaryStatistics> byKind =
        generated(1).instance().jobs().stream()
            .collect(
                Collectors.groupingBy(
                    job -> job.description().kind(),
                    Collectors.summarizingLong(job -> job.processing().on(1))));
    List<LongSummaryStatistics> common =
        byKind.values().stream()
            .filter(kind -> kind.getCount() >= 20)
            .sorted(Comparator.comparingDouble(LongSummaryStatistics::getAverage))
            .toList();

    assertThat(common).hasSize(3);
    assertThat(common.get(2).getAverage()).isGreaterThan(4 * common.get(0).getAverage());
    assertThat(common.get(0).getMax()).isGreaterThan(common.get(1).getMin());
  }

  @Test
  void aLoadThatIsNoNumberIsRefused() {
    assertThatThrownBy(() -> DemoPlan.of(DemoPlan.generate(5, 1), Double.NaN, 1))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("--load");
  }

  private static DemoPlan generated(long seed) {
    return DemoPlan.of(DemoPlan.generate(DemoPlan.DEFAULT_JOBS, seed), 0.8, seed);
  }
}
