package dev.edgewise.loadtests.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.edgewise.tables.input.Progress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LoadDriverTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @Test
  void stallCountsAgainstEveryJobThatWasDueMeanwhile() throws InterruptedException {
    CompletableFuture<Object> stall = new CompletableFuture<>();
    LoadTarget stalledUntilTheLastJob =
        (index, job) -> {
          if (index == 20) {
            stall.complete("over");
          }
          return stall;
        };

    Measurement measured =
        driver(stalledUntilTheLastJob)
            .openLoop(arrivals(Arrivals.Shape.CONSTANT, 100, 21), PATIENCE);

    assertThat(measured.succeeded()).isEqualTo(21);
    assertThat(measured.latencyMs().p50()).isGreaterThanOrEqualTo(99);
    assertThat(measured.latencyMs().max()).isGreaterThanOrEqualTo(199);
  }

  @Test
  void everyJobIsASuccessOrAnErrorOfSomeKind() throws InterruptedException {
    LoadTarget mixed =
        (index, job) ->
            index == 0
                ? new CompletableFuture<>()
                : index % 2 == 0
                    ? CompletableFuture.completedFuture("")
                    : CompletableFuture.failedFuture(new IllegalStateException("status 429"));

    Measurement measured =
        driver(mixed).openLoop(arrivals(Arrivals.Shape.BURST, 1_000, 11), Duration.ZERO);

    assertThat(measured.succeeded()).isEqualTo(5);
    assertThat(measured.errors()).isEqualTo(Map.of("status 429", 5L, "no result in time", 1L));
  }

  @Test
  void closedLoopKeepsItsLimit() throws InterruptedException {
    AtomicInteger open = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    LoadTarget counting =
        (index, job) -> {
          most.accumulateAndGet(open.incrementAndGet(), Math::max);
          return CompletableFuture.supplyAsync(open::decrementAndGet);
        };

    assertThat(
            driver(counting)
                .closedLoop(arrivals(Arrivals.Shape.CONSTANT, 1, 300), 4, PATIENCE)
                .succeeded())
        .isEqualTo(300);
    assertThat(most).hasValueBetween(1, 4);
  }

  @Test
  void shapesKeepTheirRate() {
    assertThat(
            Stream.of(Arrivals.Shape.CONSTANT, Arrivals.Shape.POISSON, Arrivals.Shape.BURST)
                .map(shape -> dueWithin(shape, 10)))
        .allSatisfy(jobs -> assertThat(jobs).isCloseTo(10_000, within(300L)));
    assertThat(List.of(dueWithin(Arrivals.Shape.RAMP, 5), dueWithin(Arrivals.Shape.RAMP, 10)))
        .containsExactly(1_250L, 5_000L);
  }

  @Test
  void searchEndsJustBelowTheRateThatBreaksTheTarget() throws InterruptedException {
    List<RateSearch.Trial> trials =
        RateSearch.run(
            100,
            10,
            rate ->
                new Measurement(
                    1,
                    1,
                    Map.of(),
                    1,
                    rate,
                    0,
                    new Measurement.Latency(1, 1, rate > 1_000 ? 11 : 9, 20, 20)));

    assertThat(RateSearch.best(trials).orElseThrow().offered()).isBetween(900.0, 1_000.0);
  }

  private static long dueWithin(Arrivals.Shape shape, int seconds) {
    return arrivals(shape, 1_000, 20_000).stream()
        .filter(job -> job.offsetNanos() < seconds * 1_000_000_000L)
        .count();
  }

  private static Arrivals arrivals(Arrivals.Shape shape, double rate, long count) {
    return new Arrivals(shape, rate, 100, count, Duration.ofSeconds(10), Duration.ZERO, 1, null, 1);
  }

  private static LoadDriver driver(LoadTarget target) {
    return new LoadDriver(target, LoadDriver.Listener.NONE, Progress.SILENT);
  }
}
