package dev.edgewise.loadtests.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChartTest {
  private static final List<Chart.Bar> BARS =
      List.of(new Chart.Bar("slow", 30), new Chart.Bar("quick", 20), new Chart.Bar("middling", 25));

  @Test
  void theAnswerNamesTheWinnerAndTheGap() {
    assertThat(
            Answers.from(
                List.of(
                    new Chart.Bars(
                        "Makespan, in seconds",
                        BARS,
                        new Chart.Bar("lower bound", 16),
                        Chart.Better.LOWER))))
        .isEqualTo(
            "quick has the lowest makespan (in seconds): 20, which is 1.250 times the lower bound. Next is middling, with 25, or 25.0% more.");
    assertThat(Answers.from(List.of(new Chart.Bars("Share", BARS, null, Chart.Better.HIGHER))))
        .isEqualTo("slow has the highest share: 30. Next is middling, with 25, or 16.7% less.");
  }

  @Test
  void barsThatAreNoRivalsKeepTheirOrder() {
    Chart.Bars parts = new Chart.Bars("Parts", BARS, null, Chart.Better.NEITHER);

    assertThat(parts.bars()).isEqualTo(BARS);
    assertThat(parts.winners()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "3.7 | 41.2 | false | 0 10 20 30 40 50",
        "1.013 | 1.087 | true | 1 1.02 1.04 1.06 1.08 1.1",
        "0.4 | 730 | true | 0.1 1 10 100 1,000",
        "0 | 0 | true | 0 0.2"
      })
  void ticksAreRoundAndCoverTheRange(double least, double most, boolean logarithmic, String ticks) {
    assertThat(Axis.covering(least, most, logarithmic).ticks().stream().map(Axis::figure))
        .containsExactly(ticks.split(" "));
  }
}
