package dev.edgewise.benchmarks;

import dev.edgewise.learning.forecast.Gauge;
import java.util.Locale;
import java.util.Random;

/** What it costs to learn from one job and forecast the next, at 20,000 jobs a second. */
public final class ForecastCost {
  private static final long MICROS_BETWEEN_JOBS = 50;

  private ForecastCost() {}

  public static void main(String[] arguments) {
    double[] runTimes = new Random(1).doubles(300_000, 10, 30).toArray();
    for (int round = 0; round < 3; round++) {
      System.out.println("Blocks of 100 ms: " + measure(new Gauge(100_000), runTimes));
      System.out.println("A block for each job: " + measure(new Gauge(0), runTimes));
    }
  }

  private static String measure(Gauge gauge, double[] runTimes) {
    double quoted = 0;
    long start = System.nanoTime();
    for (int job = 0; job < runTimes.length; job++) {
      long now = job * MICROS_BETWEEN_JOBS;
      gauge.observe(now, runTimes[job]);
      quoted += gauge.read(now).orElseThrow().cautious(1);
    }
    return String.format(
        Locale.ROOT,
        "%d ns a job, mean quote %.2f",
        (System.nanoTime() - start) / runTimes.length,
        quoted / runTimes.length);
  }
}
