package dev.edgewise.learning.forecast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ForecastersTest {
  private final Random random = new Random(1);

  @Test
  void constantIsForecastExactlyWhateverBadReadingsComeBetween() {
    Ensemble ensemble = new Ensemble();
    Gauge gauge = new Gauge(3);
    for (int step = 0; step < 100; step++) {
      for (double sample : new double[] {0.1, Double.NaN, -1, Double.POSITIVE_INFINITY, 1e300}) {
        ensemble.observe(sample);
        gauge.observe(step, sample);
      }
    }

    assertThat(ensemble.forecasts()).containsOnly(0.1);
    assertThat(ensemble.predict()).isEqualTo(new Prediction(0.1, 0));
    assertThat(gauge.read(106)).hasValue(new Outlook(0.1, 0, 7, 100));
  }

  @Test
  void leaderHasTheLeastErrorAndChangesWithTheSeries() {
    Ensemble ensemble = new Ensemble();
    random.doubles(500, 90, 110).forEach(ensemble::observe);
    assertThat(ensemble.leader()).isIn(Member.MEAN, Member.MEAN_31, Member.SMOOTH_5);
    assertThat(ensemble.predict().deviation()).isCloseTo(20 / Math.sqrt(12), within(0.7));

    for (int step = 0; step < 500; step++) {
      ensemble.observe(100 + 10 * step);
      assertThat(Member.values())
          .allMatch(each -> ensemble.predict(each).deviation() >= ensemble.predict().deviation());
    }
    assertThat(ensemble.leader()).isIn(Member.LAST, Member.TENDENCY);
  }

  @Test
  void tendencyCarriesOnARiseAndAFallUntilTheyPassTheMean() {
    assertThat(tendencyAfter(100, 10, 20)).isCloseTo(20 + (0.1 + 10) / 2, within(1e-9));
    assertThat(tendencyAfter(10, 10, 10, 100, 50)).isCloseTo(50 * (1 - 0.275), within(1e-9));
    assertThat(tendencyAfter(10, 20)).isEqualTo(20);
    assertThat(tendencyAfter(100, 10, 20, 20)).isEqualTo(20);
  }

  @Test
  void intervalHasTheLevelAndSpreadThatNoSingleStepShows() {
    IntervalForecaster forecaster = new IntervalForecaster();
    for (int block = 0; block < 10; block++) {
      DoubleStream.of(10, 30, 10, 30).forEach(forecaster::observe);
      forecaster.endBlock();

      assertThat(forecaster.predict().mean()).isCloseTo(20, within(1e-9));
      assertThat(forecaster.predict().deviation()).isCloseTo(10, within(1e-9));
    }
  }

  @Test
  void gaugeIgnoresAColdStartAndAFreakButFollowsARealChange() {
    Gauge gauge = new Gauge(0);
    DoubleStream.of(900, 10, 10, 10, 50_000, 10).forEach(sample -> gauge.observe(0, sample));
    assertThat(gauge.read(0).orElseThrow().cautious(1)).isEqualTo(10);

    DoubleStream.of(500, 500, 500).forEach(sample -> gauge.observe(0, sample));
    assertThat(gauge.read(0).orElseThrow().mean()).isCloseTo(500, within(5.0));
  }

  @Test
  void gaugeCarriesOnFromASnapshot() {
    Gauge gauge = new Gauge(0);
    random.doubles(20, 5, 15).forEach(sample -> gauge.observe(7, sample));

    assertThat(new Gauge(0, gauge.snapshot(), 7).read(9)).isEqualTo(gauge.read(9));
  }

  @Test
  void smallTransfersSayNothingOfLargeOnes() {
    TransferLog log = new TransferLog(80, 0);
    log.observe(0, 100, 1e6);
    assertThat(log.rates(5).timeFor(2_000, 1 << 20)).isEqualTo(new Outlook(1e6, 0, 5, 1));
    assertThat(log.rates(5).timeFor(1 << 20, 1 << 20)).isEqualTo(Outlook.assumed(80 << 20));

    log.observe(0, 1 << 20, 2 << 20);
    assertThat(log.rates(5).timeFor((3 << 20) + 1, 1 << 20).mean()).isEqualTo((6 << 20) + 1e6);
    assertThat(log.rates(5).timeFor(100_000, 1 << 20).mean()).isEqualTo(200_000);
  }

  @Test
  void splitIsWholeAndNoUnitCouldEndSoonerElsewhere() {
    for (int round = 0; round < 500; round++) {
      List<Split.Lane> lanes = new ArrayList<>();
      for (int lane = random.nextInt(8); lane >= 0; lane--) {
        lanes.add(new Split.Lane(random.nextDouble(300), random.nextDouble(0.1, 5)));
      }
      long units = random.nextLong(1, 1_000);
      long[] shares = Split.of(units, lanes);
      double end =
          IntStream.range(0, shares.length)
              .filter(lane -> shares[lane] > 0)
              .mapToDouble(lane -> lanes.get(lane).end(shares[lane]))
              .max()
              .orElseThrow();

      assertThat(LongStream.of(shares).sum()).isEqualTo(units);
      for (int lane = 0; lane < shares.length; lane++) {
        assertThat(lanes.get(lane).end(shares[lane] + 1)).isGreaterThanOrEqualTo(end);
      }
      Split.Lane first = lanes.get(0);
      double doubted = new Prediction(first.perUnit(), 0.5).cautious(1);
      lanes.set(0, new Split.Lane(first.start(), doubted));
      assertThat(Split.of(units, lanes)[0]).isLessThanOrEqualTo(shares[0]);
    }
  }

  private static double tendencyAfter(double... samples) {
    Ensemble ensemble = new Ensemble();
    DoubleStream.of(samples).forEach(ensemble::observe);
    return ensemble.predict(Member.TENDENCY).mean();
  }
}
