package dev.edgewise.loadtests.gangs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.spin.DeviceSet;
import dev.edgewise.algorithms.spin.GangPolicy;
import dev.edgewise.algorithms.spin.GangSettings;
import dev.edgewise.algorithms.spin.offline.GangJob;
import dev.edgewise.loadtests.trace.PublicTraces;
import dev.edgewise.tables.input.Progress;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GangReplayTest {
  private static final BigDecimal TARGET = new BigDecimal("1.2");

  @Test
  void thePortfolioIsNearTheBoundOnPhilly() {
    PhillyTrace trace =
        PhillyReader.read(
            List.of(PublicTraces.find("gangs/philly-2017-sep-oct.csv.gz")),
            120,
            Integer.MAX_VALUE,
            Progress.SILENT);

    assertThat(ratios(trace, GangPolicy.SPIN_PORTFOLIO).get(0)).isBetween(BigDecimal.ONE, TARGET);
  }

  @Test
  void thePortfolioLeadsOnThePapersMix() {
    List<BigDecimal> ratios =
        ratios(
            PaperMix.generate(Integer.MAX_VALUE, 1),
            GangPolicy.SPIN_PORTFOLIO,
            GangPolicy.BACKFILL,
            GangPolicy.FIFO);

    assertThat(ratios).isSorted().doesNotHaveDuplicates();
    assertThat(ratios.get(0)).isBetween(BigDecimal.ONE, TARGET);
  }

  @Test
  void aPlacementIsSlowerExactlyWhenItSpansMoreNodesThanItNeeds() {
    List<PhillyJob> everyWidth =
        IntStream.rangeClosed(1, 18)
            .mapToObj(width -> new PhillyJob("w" + width, "t", 0, width, 100))
            .toList();

    for (GangJob job :
        new EmulatedCluster(18)
            .host(new PhillyTrace(everyWidth, Map.of()), 0.5, 1)
            .instance()
            .jobs()) {
      assertThat(job.actual(0)).isEqualTo(100);
      for (int placement = 0; placement < job.sets().size(); placement++) {
        DeviceSet devices = job.sets().get(placement);
        boolean spread =
            devices.stream().map(device -> device / 4).distinct().count()
                > (devices.size() + 3) / 4;
        assertThat(job.actual(placement)).isIn(spread ? List.of(110L, 200L, 500L) : List.of(100L));
      }
    }
  }

  private static List<BigDecimal> ratios(PhillyTrace trace, GangPolicy... policies) {
    return new GangReplay(Stream.of(policies).map(GangSettings::of).toList(), Progress.SILENT)
            .compare(new EmulatedCluster(40).host(trace, 0.5, 1).releasedTogether(), 1)
            .policies()
            .stream()
            .map(GangResult.Line::ratio)
            .toList();
  }
}
