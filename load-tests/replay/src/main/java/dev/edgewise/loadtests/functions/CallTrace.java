package dev.edgewise.loadtests.functions;

import dev.edgewise.loadtests.functions.WarmPool.Footprint;
import dev.edgewise.loadtests.jobs.JobTrace;
import dev.edgewise.loadtests.jobs.TraceJob;
import dev.edgewise.tables.input.BadInputException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Calls in order of arrival, and the functions that they name by index. No trace gives a function's
 * memory or start-up time, so those are drawn from the seed.
 */
public record CallTrace(List<Call> calls, List<Footprint> functions, Map<String, Long> skipped) {
  public static final int MAX_GENERATED_FUNCTIONS = 10_000;

  private static final double MICROS = 1e6;
  private static final double LONGEST_SECONDS = 1e9;
  private static final double GENERATED_SECONDS = 2 * 3_600;
  private static final double CALLS_A_SECOND = 10;
  private static final int ON_A_TIMER_EVERY = 3;

  /** One call. It runs for that long on an instance that is warm. */
  public record Call(int function, long arrivalMicros, long runMicros) {
    long endMicros() {
      return arrivalMicros + runMicros;
    }
  }

  /** Takes each kind of job for a function. */
  public static CallTrace of(JobTrace trace, long seed) {
    Map<String, Integer> indices = new HashMap<>();
    double first = trace.jobs().get(0).arrivalSeconds();
    List<Call> calls = new ArrayList<>();
    for (TraceJob job : trace.jobs()) {
      if (job.kind().isEmpty()) {
        throw new BadInputException(
            "call %s names no function; the trace needs the columns app and func"
                .formatted(job.id()));
      }
      if (job.arrivalSeconds() - first + job.runSeconds() > LONGEST_SECONDS) {
        throw new BadInputException("the trace may span 1000000000 s; are its times in seconds?");
      }
      int function = indices.computeIfAbsent(job.kind(), unused -> indices.size());
      calls.add(new Call(function, micros(job.arrivalSeconds() - first), micros(job.runSeconds())));
    }
    return new CallTrace(
        calls, footprints(indices.size(), new SplittableRandom(seed)), trace.skipped());
  }

  /** Makes two hours of calls, with Zipf's law over the functions. */
  public static CallTrace generate(int functions, int limit, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    List<Footprint> footprints = footprints(functions, random);
    double weights = IntStream.rangeClosed(1, functions).mapToDouble(rank -> 1.0 / rank).sum();
    List<Call> calls = new ArrayList<>();
    for (int function = 0; function < functions; function++) {
      double gap = weights * (function + 1) / CALLS_A_SECOND;
      double run = logUniform(0.02, 2, random);
      boolean onATimer = random.nextInt(ON_A_TIMER_EVERY) == 0;
      for (double at = gap * (onATimer ? random.nextDouble() : random.nextExponential());
          at < GENERATED_SECONDS;
          at += gap * (onATimer ? 1 : random.nextExponential())) {
        calls.add(new Call(function, micros(at), micros(run * random.nextExponential())));
      }
    }
    return new CallTrace(
        calls.stream().sorted(Comparator.comparingLong(Call::arrivalMicros)).limit(limit).toList(),
        footprints,
        Map.of());
  }

  /** Returns the memory of one instance of each function that is called. */
  public long memoryOfAll() {
    return calls.stream()
        .mapToInt(Call::function)
        .distinct()
        .mapToLong(function -> functions.get(function).memoryBytes())
        .sum();
  }

  Footprint footprintOf(Call call) {
    return functions.get(call.function());
  }

  private static List<Footprint> footprints(int count, SplittableRandom random) {
    return Stream.generate(
            () ->
                new Footprint(
                    Math.round(logUniform(64, 2_048, random)) << 20,
                    1_000 * Math.round(logUniform(200, 10_000, random))))
        .limit(count)
        .toList();
  }

  private static double logUniform(double least, double most, SplittableRandom random) {
    return least * StrictMath.pow(most / least, random.nextDouble());
  }

  private static long micros(double seconds) {
    return Math.round(seconds * MICROS);
  }
}
