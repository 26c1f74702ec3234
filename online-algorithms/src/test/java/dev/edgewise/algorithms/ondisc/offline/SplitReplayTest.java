package dev.edgewise.algorithms.ondisc.offline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.RandomInstances;
import dev.edgewise.algorithms.ondisc.model.Ticks;
import dev.edgewise.algorithms.ondisc.simulation.Simulation;
import dev.edgewise.algorithms.ondisc.simulation.SizeKnowledge;
import dev.edgewise.algorithms.ondisc.simulation.Speed;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SplitReplayTest {
  @Test
  void eachTenantPaysForItsOwnRunningWaitingAndTransfer() {
    Instance instance =
        new Instance(
            RandomInstances.edgeServers(1), List.of(job("lab", 1, 10, 0), job("shop", 3, 4, 2)));

    SplitReplay replay = SplitReplay.run(instance, Simulation.Settings.plain(Policy.NEAREST));

    // The shop's job arrives at 2, waits until 10, runs for 4, and takes 2 to return.
    assertThat(replay.tenants())
        .isEqualTo(
            Map.of("lab", new CostSplit(10, 0, 0, 0, 0), "shop", new CostSplit(12, 24, 12, 0, 0)));
    assertThat(replay.explain(Map.of("lab", 15L, "shop", 47L)))
        .isEqualTo(
            Map.of("lab", new CostSplit(10, 0, 0, 0, 5), "shop", new CostSplit(12, 24, 12, 0, -1)));
    assertThatThrownBy(() -> replay.explain(Map.of("lab", 15L))).hasMessageContaining("shop");
  }

  @Property(seed = "1", tries = 60)
  void partsAddUpAndMisjudgedSizeIsWhatExactSizesSave(@ForAll long seed) {
    Instance instance = RandomInstances.withSlots(RandomInstances.anySmall(seed, 30), 3, seed);
    Speed speed = seed % 2 == 0 ? Speed.ONE : new Speed(5, 4);

    for (Policy policy : Policy.values()) {
      Simulation.Settings hidden = new Simulation.Settings(policy, speed, 0, SizeKnowledge.HIDDEN);
      long cost = Simulation.run(instance, hidden).cost();
      long informed = Simulation.run(instance, new Simulation.Settings(policy, speed, 0)).cost();

      CostSplit split = CostSplit.sum(SplitReplay.run(instance, hidden).tenants().values());

      assertThat(split.total()).isEqualTo(cost);
      assertThat(split.misjudgedSize()).isEqualTo(cost - informed);
      assertThat(split.queueing()).isNotNegative();
      assertThat(split.overhead()).isZero();
    }
  }

  private static Job job(String tenant, long weight, long work, long delay) {
    Job.Description said = new Job.Description(tenant, "", 1, 0);
    return new Job(tenant, 0, weight, Ticks.of(work), Ticks.of(delay), Ticks.of(delay), said);
  }
}
