package dev.edgewise.loadtests.jobs;

import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.offline.Certificate;
import dev.edgewise.algorithms.ondisc.offline.CertificateChecker;
import dev.edgewise.algorithms.ondisc.offline.ExactOptimum;
import dev.edgewise.algorithms.ondisc.offline.PriceSearch;
import dev.edgewise.tables.input.Progress;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * What costs are compared with, both at speed 1.
 *
 * @param lowerBound a bound that {@link CertificateChecker} has confirmed
 * @param optimum present when the instance is small enough to solve
 */
public record CostBounds(@Nullable Long lowerBound, @Nullable Long optimum) {
  public static final CostBounds NONE = new CostBounds(null, null);

  public static Certificate certify(Instance instance, Progress progress) {
    return PriceSearch.certify(
        instance, percent -> progress.report("searching for the lower bound", percent, 100));
  }

  public static CostBounds of(Instance instance, Progress progress) {
    return of(instance, certify(instance, progress), progress);
  }

  /** Throws {@link IllegalArgumentException} if the certificate does not fit the instance. */
  public static CostBounds of(Instance instance, Certificate certificate, Progress progress) {
    long bound =
        CertificateChecker.lowerBound(
            instance,
            certificate,
            jobs -> progress.report("checking the certificate", jobs, instance.jobs().size()));
    OptionalLong optimum = ExactOptimum.of(instance);
    return new CostBounds(bound, optimum.isPresent() ? optimum.getAsLong() : null);
  }

  /**
   * The cost over the optimum, else over the bound, to three decimals; null if there is neither.
   */
  public @Nullable BigDecimal ratio(BigDecimal cost) {
    Long best = optimum != null ? optimum : lowerBound;
    return best == null || best == 0
        ? null
        : cost.divide(BigDecimal.valueOf(best), 3, RoundingMode.HALF_UP);
  }

  /** How to read a ratio: {@code exact} or {@code at most}; null if there are no ratios. */
  public @Nullable String ratioLabel() {
    if (optimum != null) {
      return "exact";
    }
    return lowerBound == null || lowerBound == 0 ? null : "at most";
  }
}
