package dev.edgewise.loadtests.jobs;

import dev.edgewise.algorithms.ondisc.simulation.Speed;
import dev.edgewise.loadtests.output.Skipped;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A comparison of policies on one workload. Its components are the fields of the JSON output.
 *
 * @param records the jobs that were used
 * @param skipped the records that could not be used
 * @param ratioLabel see {@link Yardstick#ratioLabel}
 * @param workload a digest of the instance; two results with the same one can be compared
 */
public record ReplayResult(
    int records,
    long skipped,
    @Nullable Long lowerBound,
    @Nullable Long optimum,
    List<PolicyResult> policies,
    @Nullable String ratioLabel,
    Map<String, Long> skippedByReason,
    int servers,
    BigDecimal speed,
    double fairness,
    @Nullable String tick,
    @Nullable String assumes,
    String workload) {

  public static ReplayResult of(
      Workload workload,
      Yardstick yardstick,
      List<PolicyResult> policies,
      Speed speed,
      double fairness) {
    return new ReplayResult(
        workload.instance().jobs().size(),
        Skipped.total(workload.skipped()),
        yardstick.lowerBound(),
        yardstick.optimum(),
        List.copyOf(policies),
        yardstick.ratioLabel(),
        workload.skipped(),
        workload.instance().servers().size(),
        speed.factor(),
        fairness,
        workload.tick(),
        workload.assumes(),
        InstanceWriter.digest(workload.instance()));
  }
}
