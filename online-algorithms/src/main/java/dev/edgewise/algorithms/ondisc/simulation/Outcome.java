package dev.edgewise.algorithms.ondisc.simulation;

import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import java.util.Arrays;
import java.util.List;

/**
 * How a policy did. Times and costs are in {@link Speed} steps. A job's slowdown is its response
 * time over the one it would have had alone on its best server.
 *
 * @param cost the total weighted response time
 * @param quoted the sum of the accepted quotes, which is the cost for OnDisc with no fairness share
 * @param jainIndex Jain's index of the slowdowns: 1 when all are equal, down to 1/n
 */
public record Outcome(
    long cost,
    long quoted,
    long medianResponse,
    long p99Response,
    double maxSlowdown,
    double jainIndex,
    List<Long> percentiles) {
  /** The percentiles of response time that an outcome has. */
  public static final List<Integer> PERCENTS = List.of(10, 25, 50, 75, 90, 95, 99, 100);

  /** Sums up response times, simulated or observed, that stand in the order of the jobs. */
  public static Outcome of(Instance instance, Speed speed, long[] responses, long quoted) {
    long cost = 0;
    double maxSlowdown = 0;
    double sum = 0;
    double sumOfSquares = 0;
    for (int index = 0; index < responses.length; index++) {
      Job job = instance.jobs().get(index);
      cost = Math.addExact(cost, Math.multiplyExact(job.weight(), responses[index]));
      double slowdown = (double) responses[index] / (double) bestSoloTime(job, speed);
      maxSlowdown = Math.max(maxSlowdown, slowdown);
      sum += slowdown;
      sumOfSquares += slowdown * slowdown;
    }
    long[] sorted = Arrays.stream(responses).sorted().toArray();
    double jainIndex = sum * sum / (responses.length * sumOfSquares);
    return new Outcome(
        cost,
        quoted,
        percentile(sorted, 50),
        percentile(sorted, 99),
        maxSlowdown,
        jainIndex,
        PERCENTS.stream().map(percent -> percentile(sorted, percent)).toList());
  }

  private static long percentile(long[] sorted, long percent) {
    return sorted[(int) ((sorted.length * percent + 99) / 100) - 1];
  }

  private static long bestSoloTime(Job job, Speed speed) {
    long best = Long.MAX_VALUE;
    for (int server = 0; server < job.processing().servers(); server++) {
      if (job.runsOn(server)) {
        best = Math.min(best, Quote.alone(speed.demand(job, server)).responseTime());
      }
    }
    return best;
  }
}
