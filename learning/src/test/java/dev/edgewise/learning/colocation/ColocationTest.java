package dev.edgewise.learning.colocation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ColocationTest {
  @Test
  void goodnessHasThePublishedValues() {
    assertThat(new Usage(0, 0, 0, 0, 0, 0).goodness()).isCloseTo(2.718282, within(1e-6));
    assertThat(new Usage(0.5, 0.1, 0.2, 0.1, 0.1, 0.1).goodness())
        .isCloseTo(6.027933, within(1e-6));
  }

  @Test
  void badReadingsAreRefused() {
    DoubleStream.of(-0.1, 1.1, Double.NaN)
        .forEach(
            bad ->
                assertThatThrownBy(() -> new Usage(0, 0, 0, bad, 0, 0))
                    .isInstanceOf(IllegalArgumentException.class));
  }

  @Test
  void oneUpdateMovesTheRowAsPublishedAndKeepsItsSum() {
    double[][] rows = {{0, 5, 1}};

    new Preferences(rows, new double[] {1}, new long[] {1}, 0.1)
        .update(0, BitSet.valueOf(new long[] {0b10}), 2);

    assertThat(rows[0]).containsExactly(new double[] {-0.000329, 5.001222, 0.999107}, within(1e-6));
    assertThat(DoubleStream.of(rows[0]).sum()).isCloseTo(6, within(1e-12));
  }

  @Test
  void picksConcentrateOnTheBestPartner() {
    Preferences preferences = new Preferences(4);
    ColocationQueue<int[]> queue = new ColocationQueue<>(Rule.MARY, new Random(1));
    double[] cpuBeside = {0, 0.4, 0.9, 0.6};
    for (int round = 0; round < 3_000; round++) {
      List<int[]> offered = List.of(new int[] {1}, new int[] {2}, new int[] {3});
      offered.forEach(queue::add);
      int partner = queue.next(List.of(new int[] {0}), preferences, job -> job[0]).job()[0];
      offered.forEach(queue::remove);
      preferences.learn(List.of(0, partner), new Usage(cpuBeside[partner], 0, 0, 0, 0, 0));
    }

    assertThat(preferences.chances(0)[2]).isGreaterThan(0.9);
  }

  @Test
  void onlyHugoStarBoundsTheWaitOfJobsThatAreNeverPreferred() {
    assertThat(mostRounds(Rule.HUGO)).isGreaterThan(ColocationQueue.MOST_ROUNDS);
    assertThat(mostRounds(Rule.HUGO_STAR))
        .isBetween(ColocationQueue.WINDOW, ColocationQueue.MOST_ROUNDS);
  }

  @Test
  void kindsAreGroupedFromReadingsOfWholeNodes() {
    Random random = new Random(1);
    List<Experience.Reading> readings = new ArrayList<>();
    for (int reading = 0; reading < 1_500; reading++) {
      List<Integer> kinds = List.of(random.nextInt(20), random.nextInt(20));
      long computing = kinds.stream().filter(kind -> kind < 10).count();
      readings.add(
          new Experience.Reading(
              kinds.stream().map(String::valueOf).toList(),
              new Usage(0.1 + 0.45 * computing, 0, 0.5 * (2 - computing), 0, 0, 0)));
    }

    Experience experience = new Experience(readings);

    assertThat(IntStream.range(0, 10).mapToObj(kind -> experience.groupOf("" + kind)))
        .doesNotContainAnyElementsOf(
            IntStream.range(10, 20).mapToObj(kind -> experience.groupOf("" + kind)).toList());
  }

  /** Every fiftieth job is of the group that is always running. */
  private static int mostRounds(Rule rule) {
    ColocationQueue<Integer> queue = new ColocationQueue<>(rule, new Random(1));
    IntStream.range(0, 1_000).forEach(queue::add);
    return IntStream.range(0, 1_000)
        .map(
            round ->
                queue.next(List.of(0), new Preferences(2), job -> job % 50 == 0 ? 0 : 1).rounds())
        .max()
        .orElseThrow();
  }
}
