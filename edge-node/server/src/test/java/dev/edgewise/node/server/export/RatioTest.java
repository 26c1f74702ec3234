package dev.edgewise.node.server.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.ondisc.offline.CostSplit;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RatioTest {
  @Test
  void anUrgentJobLeftBehindALongOneShowsInTheRatio() {
    long firstComeFirstServed = 1 * 100 + 10 * 110;
    long optimum = 10 * 10 + 1 * 110;

    Ratio ratio =
        Ratio.of(
            observed(firstComeFirstServed, List.of(task("long", 1, 100), task("urgent", 10, 10))));

    assertThat(ratio.lowerBound()).isBetween(optimum - 5, optimum);
    assertThat(ratio.ratio())
        .isEqualTo((double) firstComeFirstServed / (double) ratio.lowerBound());
    long running = 1 * 100 + 10 * 10;
    CostSplit split =
        new CostSplit(running, optimum - running, 0, 0, firstComeFirstServed - optimum);
    assertThat(ratio.split()).isEqualTo(split);
    assertThat(ratio.tenants()).isEqualTo(Map.of("shop", split));
  }

  @Test
  void noJobsHaveNoRatio() {
    assertThat(Ratio.of(observed(0, List.of())).ratio()).isNull();
  }

  private static ExportedInstance observed(long cost, List<ExportedInstance.Task> jobs) {
    return new ExportedInstance(
        "1ms",
        "",
        cost,
        new ExportedInstance.Live("ondisc", 0, Map.of("shop", cost)),
        List.of(),
        List.of(new ExportedInstance.Server("a", 1, 1)),
        jobs);
  }

  private static ExportedInstance.Task task(String id, int weight, long ms) {
    return new ExportedInstance.Task(
        id, 0, weight, "shop", "", 1, ms, Map.of("a", ms), Map.of(), Map.of());
  }
}
