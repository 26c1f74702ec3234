package dev.edgewise.algorithms.ondisc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Locale;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeclinesTest {
  private static final StaleBoards.DeclineRule NEVER = (trueCost, secondBest) -> false;

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"0.5,10", "0.5,100", "0.5,1000", "0.9,10", "0.9,100", "0.9,1000"})
  void decliningRecoversMostOfWhatAStaleBoardCosts(double load, long boardPeriod) {
    double fresh = cost(load, 1, NEVER);
    double herding = cost(load, boardPeriod, NEVER) / fresh;
    double declining = cost(load, boardPeriod, Declines::clearlyWorse) / fresh;
    double strict = cost(load, boardPeriod, margin(0)) / fresh;
    double loose = cost(load, boardPeriod, margin(25)) / fresh;
    double lax = cost(load, boardPeriod, margin(100)) / fresh;
    System.out.printf(
        Locale.ROOT,
        "Load %s, board period %d: never %.3f; margin 0 %.3f, ours %.3f, 25 %.3f, 100 %.3f%n",
        load,
        boardPeriod,
        herding,
        strict,
        declining,
        loose,
        lax);

    assertThat(herding).isGreaterThan(1);
    assertThat(declining - 1).isLessThan((herding - 1) / 4);
    assertThat(declining).isLessThan(lax).isLessThan(1.02 * Math.min(strict, loose));
  }

  @Test
  void workerAcceptsWithinTheMarginAndWhenThereIsNoOtherServer() {
    assertThat(Declines.clearlyWorse(110, 100)).isFalse();
    assertThat(Declines.clearlyWorse(111, 100)).isTrue();
    assertThat(Declines.clearlyWorse(Long.MAX_VALUE, Long.MAX_VALUE)).isFalse();
  }

  private static StaleBoards.DeclineRule margin(int percent) {
    return (trueCost, secondBest) -> 100 * trueCost > (100 + percent) * secondBest;
  }

  private static double cost(double load, long boardPeriod, StaleBoards.DeclineRule rule) {
    return (double)
        LongStream.rangeClosed(1, 3)
            .map(seed -> StaleBoards.cost(seed, load, boardPeriod, rule))
            .sum();
  }
}
