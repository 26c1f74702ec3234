package dev.edgewise.advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.edgewise.learning.advice.Configuration;
import dev.edgewise.learning.advice.MachineType;
import dev.edgewise.learning.advice.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RunTimeModelTest {
  private static final MachineType BOX = new MachineType("box", "", "", 2, 4, 1);
  private static final Configuration FOUR = new Configuration(BOX, 4);

  private static double seconds(int nodes, double size) {
    return 30 + 40 * size / nodes;
  }

  private static RunTimeModel model(double noise, double asked) {
    Random random = new Random(1);
    List<SizedRun> runs = new ArrayList<>();
    for (int nodes : List.of(2, 4, 8)) {
      for (double size : List.of(1.0, 1.0, 4.0, 4.0, 16.0, 16.0)) {
        double seconds = seconds(nodes, size) * Math.exp(noise * random.nextGaussian());
        Run run = new Run("job", new Configuration(BOX, nodes), seconds, true, Map.of());
        runs.add(new SizedRun(run, size));
      }
    }
    return new RunTimeModel(runs, asked);
  }

  private static double width(double noise, double asked) {
    RunTimeForecast forecast = model(noise, asked).forecast(FOUR).orElseThrow();
    return forecast.quantile(0.95) / forecast.quantile(0.05);
  }

  @Test
  void itTellsTheFixedTimeFromThePartThatGrows() {
    RunTimeForecast forecast = model(0.02, 64).forecast(FOUR).orElseThrow();

    assertThat(forecast.quantile(0.5)).isCloseTo(seconds(4, 64), withinPercentage(10));
    assertThat(forecast.chanceWithin(forecast.quantile(0.95))).isCloseTo(0.95, within(0.001));
  }

  @Test
  void theIntervalGrowsWithNoiseAndWithDistanceFromTheRuns() {
    assertThat(List.of(width(0.02, 16), width(0.02, 32), width(0.02, 512))).isSorted();
    assertThat(width(0.02, 16)).isLessThan(1.2);
    assertThat(width(0.2, 16)).isGreaterThan(1.5);
  }

  @Test
  void thereIsNoForecastWithoutACompletedRun() {
    SizedRun failed = new SizedRun(new Run("job", FOUR, 5, false, Map.of()), 1);

    assertThat(new RunTimeModel(List.of(failed), 2).forecast(FOUR)).isEmpty();
  }
}
