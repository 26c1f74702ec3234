package dev.edgewise.algorithms.ondisc.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.HardFamilies;
import dev.edgewise.algorithms.ondisc.model.Instance;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A policy's cost over that of another real schedule is a floor on its competitive ratio. */
class HardFamiliesTest {
  @ParameterizedTest
  @ValueSource(ints = {4, 16})
  void nearestLosesAFactorOfTheServerCount(int servers) {
    assertThat(overOnDisc(Policy.NEAREST, HardFamilies.crowdedSite(servers)))
        .isGreaterThan(0.9 * servers);
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 1000})
  void blindDispatchersLoseTheWholeSlowness(int slowness) {
    assertThat(overOnDisc(Policy.ROUND_ROBIN, HardFamilies.slowWhereSent(slowness, job -> job % 2)))
        .isEqualTo(slowness);
    assertThat(overOnDisc(Policy.LEAST_LOADED, HardFamilies.slowWhereSent(slowness, job -> 0)))
        .isEqualTo(slowness);
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 200})
  void firstComeLosesTheConvoysLength(int length) {
    for (Policy policy : List.of(Policy.LEAST_LOADED, Policy.NEAREST, Policy.ROUND_ROBIN)) {
      assertThat(overOnDisc(policy, HardFamilies.convoy(length))).isGreaterThan(0.9 * length);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 200})
  void earliestFinishIsScaredByWorkThatWouldYield(int length) {
    assertThat(overOnDisc(Policy.EARLIEST_FINISH, HardFamilies.scarecrow(length)))
        .isGreaterThan(0.9 * length);
  }

  @ParameterizedTest
  @ValueSource(ints = {8, 32})
  void onDiscNeedsItsExtraSpeed(int burst) {
    Instance instance = HardFamilies.burstThenStream(burst);
    // With hindsight the whole burst goes to server 1, and no job of the stream waits.
    double hindsight = burst * (burst + 1) / 2.0 + (instance.jobs().size() - burst);
    Speed faster = new Speed(3, 2);
    long fastCost =
        Simulation.run(instance, new Simulation.Settings(Policy.ONDISC, faster, 0)).cost();

    assertThat(cost(Policy.ONDISC, instance) / hindsight).isGreaterThan(0.45 * burst);
    assertThat(faster.ticks(fastCost).doubleValue() / hindsight).isLessThan(1);
  }

  private static double overOnDisc(Policy policy, Instance instance) {
    return cost(policy, instance) / cost(Policy.ONDISC, instance);
  }

  private static double cost(Policy policy, Instance instance) {
    return (double) Simulation.run(instance, Simulation.Settings.plain(policy)).cost();
  }
}
