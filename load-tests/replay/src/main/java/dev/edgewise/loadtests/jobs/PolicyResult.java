package dev.edgewise.loadtests.jobs;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.edgewise.algorithms.ondisc.simulation.Outcome;
import dev.edgewise.algorithms.ondisc.simulation.Speed;
import dev.edgewise.loadtests.report.PolicyComparison;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row of a comparison, in ticks. Only the cost is known of a run that was observed elsewhere.
 *
 * @param cost the total weighted response time
 * @param p50 the median response time
 * @param p99 the 99th percentile of response time
 * @param split null where the causes are not known
 */
public record PolicyResult(
    String name,
    BigDecimal cost,
    @Nullable BigDecimal ratio,
    @Nullable BigDecimal p50,
    @Nullable BigDecimal p99,
    @Nullable BigDecimal maxSlowdown,
    @Nullable BigDecimal jainIndex,
    @Nullable RatioSplit split,
    @JsonIgnore List<BigDecimal> percentiles)
    implements PolicyComparison.Named {

  public static PolicyResult ofCost(String name, BigDecimal cost, CostBounds bounds) {
    return new PolicyResult(
        name, cost, bounds.ratio(cost), null, null, null, null, null, List.of());
  }

  public static PolicyResult of(String name, Speed speed, Outcome outcome, CostBounds bounds) {
    BigDecimal cost = speed.ticks(outcome.cost());
    return new PolicyResult(
        name,
        cost,
        bounds.ratio(cost),
        speed.ticks(outcome.medianResponse()),
        speed.ticks(outcome.p99Response()),
        BigDecimal.valueOf(outcome.maxSlowdown()).setScale(1, RoundingMode.HALF_UP),
        BigDecimal.valueOf(outcome.jainIndex()).setScale(3, RoundingMode.HALF_UP),
        null,
        outcome.percentiles().stream().map(speed::ticks).toList());
  }

  public PolicyResult with(RatioSplit causes) {
    return new PolicyResult(
        name, cost, ratio, p50, p99, maxSlowdown, jainIndex, causes, percentiles);
  }
}
