package dev.edgewise.loadtests.load;

import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;
import org.HdrHistogram.Histogram;

/**
 * What one run measured. Response times are those of the jobs that succeeded.
 *
 * @param rate of successes a second, from the start to the last result
 * @param cost the total weighted response time, in seconds
 */
public record Measurement(
    long sent,
    long succeeded,
    Map<String, Long> errors,
    double seconds,
    double rate,
    double cost,
    Latency latencyMs) {
  public record Latency(double p50, double p90, double p99, double p999, double max) {}

  static Measurement of(
      long sent, Histogram micros, Map<String, Long> errors, double seconds, double cost) {
    DoubleUnaryOperator at = percent -> micros.getValueAtPercentile(percent) / 1e3;
    return new Measurement(
        sent,
        micros.getTotalCount(),
        new TreeMap<>(errors),
        seconds,
        seconds == 0 ? 0 : micros.getTotalCount() / seconds,
        cost,
        new Latency(
            at.applyAsDouble(50),
            at.applyAsDouble(90),
            at.applyAsDouble(99),
            at.applyAsDouble(99.9),
            at.applyAsDouble(100)));
  }

  public long failed() {
    return sent - succeeded;
  }
}
