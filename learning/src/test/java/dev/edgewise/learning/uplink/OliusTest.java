package dev.edgewise.learning.uplink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OliusTest {
  @Test
  void comesWithinFivePercentOfTheOptimumIn20000Slots() {
    for (Scenario scenario : Scenarios.reference()) {
      List<Controller> learner = Scenarios.controllers(scenario, UplinkPolicy.OLIUS);
      Yardstick best = Yardstick.of(scenario).orElseThrow();
      double untrained = Yardstick.frozenCost(scenario, learner).orElseThrow();
      Scenarios.play(scenario, new SynchronousCell(learner, 1), 20_000);

      assertThat(best.isOptimum()).isTrue();
      assertThat(Yardstick.frozenCost(scenario, learner).orElseThrow())
          .isBetween(best.lowerBound(), 1.05 * best.lowerBound())
          .isLessThan(untrained);
    }
  }

  @Test
  void eightPicosKeepTheCapAndComeWithinTenPercentOfTheBound() {
    Scenario scenario = Scenarios.picos(8, 0.7, 2);
    Yardstick bound = Yardstick.of(scenario).orElseThrow();
    Tally tally =
        Scenarios.play(
            scenario,
            new SynchronousCell(Scenarios.controllers(scenario, UplinkPolicy.OLIUS), 2),
            30_000);

    assertThat(bound.isOptimum()).isFalse();
    assertThat(bound.lowerBound())
        .isGreaterThan(Yardstick.of(Scenarios.picos(8, 0.7, 8)).orElseThrow().lowerBound());
    assertThat(tally.meanCost()).isBetween(bound.lowerBound(), 1.1 * bound.lowerBound());
    assertThat(tally.mostJoint()).isEqualTo(2);
  }

  @Test
  void solvingAndPlayingABaselineAgree() {
    Scenario scenario = Scenarios.picos(1, 0.7, 1);
    for (UplinkPolicy policy : List.of(UplinkPolicy.BACKPRESSURE, UplinkPolicy.LOCAL_ONLY)) {
      List<Controller> rule = Scenarios.controllers(scenario, policy);
      Tally tally = Scenarios.play(scenario, new SynchronousCell(rule, 1), 100_000);
      double exact = Yardstick.frozenCost(scenario, rule).orElseThrow();

      assertThat(tally.margin().orElseThrow()).isLessThan(0.04 * exact);
      assertThat(tally.meanCost()).isCloseTo(exact, within(2 * tally.margin().orElseThrow()));
    }
  }

  @Test
  void findsAnOptimumThatCanBeWorkedOutOnPaper() {
    // A packet comes in every slot and two fit in a transmission, which costs 5. Sending every
    // other slot costs 5 + 1 for two slots.
    Channel steady =
        new Channel.Independent(List.of(new Channel.Rates(2, 2)), Distribution.of(1.0));
    Scenario.Station station =
        new Scenario.Station(
            new Pico(List.of(1.0), 4, 4, new Pico.Costs(1, 5, 20)),
            List.of(new Scenario.User(Distribution.of(0.0, 1.0), steady)),
            Distribution.of(0.0, 1.0));

    assertThat(Yardstick.of(new Scenario(List.of(station), 1)).orElseThrow().lowerBound())
        .isBetween(2.999, 3.0);
  }

  @Test
  void goesOnFromItsTablesAsIfItHadNeverStopped() {
    Scenario scenario = Scenarios.picos(1, 0.7, 1);
    Pico pico = scenario.picos().get(0);
    Olius first = new Olius(pico);
    Scenarios.play(scenario, new SynchronousCell(List.of(first), 1), 500);
    Olius second = new Olius(pico, first.tables());
    Stream.of(first, second)
        .forEach(each -> Scenarios.play(scenario, new SynchronousCell(List.of(each), 1), 500));

    assertThat(second.tables()).isEqualTo(first.tables());
    first.reset();
    assertThat(first.tables()).isEqualTo(new Olius(pico).tables()).isNotEqualTo(second.tables());
  }

  @Test
  void recoversFromWildButValidReports() {
    Scenario scenario = Scenarios.picos(1, 0.7, 1);
    Olius learner = new Olius(scenario.picos().get(0));
    SplittableRandom random = new SplittableRandom(3);
    int[] extremes = {0, 0, 0, 1, Pico.MAX_PACKETS};
    IntSupplier wild = () -> extremes[random.nextInt(extremes.length)];
    for (int slot = 0; slot < 20_000; slot++) {
      List<Report.User> users =
          Stream.generate(
                  () ->
                      new Report.User(
                          random.nextInt(9), wild.getAsInt(), wild.getAsInt(), wild.getAsInt()))
              .limit(2)
              .toList();
      learner.learn(
          new Report(users, random.nextInt(9), wild.getAsInt()),
          random.nextBoolean() ? 0 : Double.POSITIVE_INFINITY);
    }
    Scenarios.play(scenario, new SynchronousCell(List.of(learner), 1), 20_000);

    assertThat(Yardstick.frozenCost(scenario, List.of(learner)).orElseThrow())
        .isLessThan(1.05 * Yardstick.of(scenario).orElseThrow().lowerBound());
  }
}
