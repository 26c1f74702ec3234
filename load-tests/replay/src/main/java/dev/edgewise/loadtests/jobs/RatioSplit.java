package dev.edgewise.loadtests.jobs;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.edgewise.algorithms.ondisc.offline.CostSplit;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cost and its ratio by cause, as {@link CostSplit} defines the causes.
 *
 * @param weighted adds up to the cost
 * @param ofRatio adds up to the ratio, or to a tenant's part of it; null if there is no ratio
 * @param actOn the largest part other than running, or running if nothing else is above zero
 * @param tenants empty in a tenant's own split
 */
public record RatioSplit(
    Parts weighted,
    @Nullable Parts ofRatio,
    String actOn,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, RatioSplit> tenants) {

  /** An amount for each cause. */
  public record Parts(
      BigDecimal running,
      BigDecimal queueing,
      BigDecimal transfer,
      BigDecimal misjudgedSize,
      BigDecimal overhead) {

    /** Rounds the sums so far, and not each part, so that the parts add up to the rounded total. */
    private static Parts of(CostSplit split, LongFunction<BigDecimal> rounded) {
      long toQueueing = split.running() + split.queueing();
      long toTransfer = toQueueing + split.transfer();
      long replayed = toTransfer + split.misjudgedSize();
      return new Parts(
          rounded.apply(split.running()),
          rounded.apply(toQueueing).subtract(rounded.apply(split.running())),
          rounded.apply(toTransfer).subtract(rounded.apply(toQueueing)),
          rounded.apply(replayed).subtract(rounded.apply(toTransfer)),
          rounded.apply(split.total()).subtract(rounded.apply(replayed)));
    }

    BigDecimal total() {
      return running.add(queueing).add(transfer).add(misjudgedSize).add(overhead);
    }

    private SplitPart largestLoss() {
      return Stream.of(SplitPart.values())
          .filter(part -> part != SplitPart.RUNNING && part.of(this).signum() > 0)
          .max(Comparator.comparing(part -> part.of(this)))
          .orElse(SplitPart.RUNNING);
    }
  }

  /** Takes the costs in steps, with a function that turns steps into the unit of the bounds. */
  public static RatioSplit of(
      Map<String, CostSplit> byTenant, LongFunction<BigDecimal> ticks, CostBounds bounds) {
    Map<String, RatioSplit> tenants = new TreeMap<>();
    byTenant.forEach((tenant, split) -> tenants.put(tenant, of(split, ticks, bounds, Map.of())));
    return of(CostSplit.sum(byTenant.values()), ticks, bounds, tenants);
  }

  private static RatioSplit of(
      CostSplit split,
      LongFunction<BigDecimal> ticks,
      CostBounds bounds,
      Map<String, RatioSplit> tenants) {
    Parts weighted = Parts.of(split, ticks);
    Parts ofRatio =
        bounds.ratioLabel() == null
            ? null
            : Parts.of(split, steps -> requireNonNull(bounds.ratio(ticks.apply(steps))));
    return new RatioSplit(weighted, ofRatio, weighted.largestLoss().title(), tenants);
  }

  /** Returns the parts of the ratio if there is one, and else of the cost. */
  Parts shown() {
    return ofRatio == null ? weighted : ofRatio;
  }

  String advice() {
    return weighted.largestLoss().advice();
  }
}
