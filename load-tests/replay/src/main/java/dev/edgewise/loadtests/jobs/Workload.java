package dev.edgewise.loadtests.jobs;

import dev.edgewise.algorithms.ondisc.model.Instance;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An instance, with what is known of where it came from.
 *
 * @param skipped the records that could not be used, by reason
 * @param tick the length of a tick, as text for people
 * @param assumes what a node's export assumed about servers that a job did not run on
 * @param observedCost the weighted response time that these very jobs really had, in ticks
 * @param live how they were scheduled then; only with an observed cost
 */
public record Workload(
    Instance instance,
    Map<String, Long> skipped,
    @Nullable String tick,
    @Nullable String assumes,
    @Nullable BigDecimal observedCost,
    @Nullable LiveTraffic live) {

  public static Workload of(JobTrace trace, SyntheticTopology topology) {
    BigDecimal seconds =
        BigDecimal.valueOf(SyntheticTopology.tickSeconds(trace)).round(new MathContext(3));
    return new Workload(
        topology.place(trace), trace.skipped(), seconds.toPlainString() + "s", null, null, null);
  }

  /** Returns how many of the jobs have one. */
  public long requestedTimes() {
    return instance.jobs().stream().filter(job -> job.description().requested() > 0).count();
  }
}
