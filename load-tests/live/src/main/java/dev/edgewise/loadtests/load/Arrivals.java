package dev.edgewise.loadtests.load;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.loadtests.jobs.JobTrace;
import dev.edgewise.loadtests.jobs.TraceJob;
import dev.edgewise.tables.input.BadInputException;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** When jobs come, and what each is like. The same seed gives the same jobs. */
public record Arrivals(
    Shape shape,
    double rate,
    int burst,
    long count,
    Duration duration,
    Duration work,
    int maxWeight,
    @Nullable JobTrace trace,
    long seed) {
  public static final long MAX_COUNT = 100_000_000;
  static final double MAX_RATE = 1e6;

  /**
   * How arrivals are spread over time. Each has the given mean rate, except that a ramp ends at it.
   */
  public enum Shape {
    CONSTANT,
    POISSON,
    BURST,
    RAMP,
    TRACE
  }

  /**
   * One job. Its work is the run time at speed 1; zero for a job that does nothing. Its kind is
   * null unless its trace gives one.
   */
  public record Arrival(long offsetNanos, long workMicros, int weight, @Nullable String kind) {}

  public Arrivals {
    check(rate > 0 && rate <= MAX_RATE, "--rate must be above 0 and at most 1000000");
    check(burst >= 1, "--burst must be at least 1");
    check(count >= 1 && count <= MAX_COUNT, "--count must be from 1 to " + MAX_COUNT);
    check(
        !duration.isZero() && duration.toDays() <= 30,
        "--duration must be above 0 and at most 30d");
    check(maxWeight >= 1 && maxWeight <= 10_000, "--weights must be from 1 to 10000");
    check(shape != Shape.TRACE || trace != null, "--arrivals trace needs --trace");
  }

  public Arrivals atRate(double other) {
    return new Arrivals(shape, other, burst, count, duration, work, maxWeight, trace, seed);
  }

  /**
   * Returns the jobs up to the count, however late. A trace's sizes are scaled to the mean work.
   */
  public Stream<Arrival> stream() {
    SplittableRandom random = new SplittableRandom(seed);
    List<TraceJob> traced = trace == null ? List.of() : trace.jobs();
    long jobs = traced.isEmpty() ? count : Math.min(count, traced.size());
    double meanSeconds =
        traced.stream().limit(jobs).mapToDouble(TraceJob::runSeconds).average().orElse(1);
    long meanMicros = Durations.toMicros(work);
    double[] clock = {0};
    return LongStream.range(0, jobs)
        .mapToObj(
            index -> {
              clock[0] =
                  switch (shape) {
                    case CONSTANT -> index / rate;
                    case POISSON -> clock[0] - StrictMath.log(1 - random.nextDouble()) / rate;
                    case BURST -> (index - index % burst) / rate;
                    case RAMP -> Math.sqrt(2 * index * (duration.toNanos() / 1e9) / rate);
                    case TRACE ->
                        requireNonNull(trace).shareOfSpan((int) index, (int) jobs) * jobs / rate;
                  };
              double size =
                  traced.isEmpty() ? 1 : traced.get((int) index).runSeconds() / meanSeconds;
              return new Arrival(
                  Math.round(clock[0] * 1e9),
                  meanMicros == 0 ? 0 : Math.max(1, Math.round(size * meanMicros)),
                  random.nextInt(1, maxWeight + 1),
                  traced.isEmpty() ? null : traced.get((int) index).liveKind());
            });
  }

  private static void check(boolean holds, String complaint) {
    if (!holds) {
      throw new BadInputException(complaint);
    }
  }
}
