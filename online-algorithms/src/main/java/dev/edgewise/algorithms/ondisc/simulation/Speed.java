package dev.edgewise.algorithms.ondisc.simulation;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.model.Job;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;

/**
 * How much faster than the optimum's our servers run. It shortens processing and leaves delays
 * alone.
 *
 * <p>To stay exact, a simulation counts time in steps of one {@code numerator}th of a tick. At
 * speed 1 a step is a tick.
 */
public record Speed(long numerator, long denominator) {
  public static final Speed ONE = new Speed(1, 1);

  private static final int DECIMALS = 6;

  public Speed {
    if (denominator < 1 || numerator < denominator) {
      throw new IllegalArgumentException(
          "speed %d/%d is below 1".formatted(numerator, denominator));
    }
  }

  /** A factor from 1 to 100 with at most three decimals. */
  public static Speed of(BigDecimal factor) {
    if (factor.compareTo(BigDecimal.ONE) < 0
        || factor.compareTo(BigDecimal.valueOf(100)) > 0
        || factor.stripTrailingZeros().scale() > 3) {
      throw new IllegalArgumentException(
          "the speed must be from 1 to 100 with at most three decimals, not " + factor);
    }
    long thousandths = factor.movePointRight(3).longValueExact();
    long common = BigInteger.valueOf(thousandths).gcd(BigInteger.valueOf(1000)).longValueExact();
    return new Speed(thousandths / common, 1000 / common);
  }

  public BigDecimal factor() {
    return quotient(numerator, denominator);
  }

  /** Steps as ticks, to six decimals. */
  public BigDecimal ticks(long steps) {
    return quotient(steps, numerator);
  }

  long stepsToWait(long ticks) {
    return Math.multiplyExact(ticks, numerator);
  }

  long stepsToProcess(long ticks) {
    return Math.multiplyExact(ticks, denominator);
  }

  private static BigDecimal quotient(long dividend, long divisor) {
    BigDecimal plain =
        BigDecimal.valueOf(dividend)
            .divide(BigDecimal.valueOf(divisor), DECIMALS, RoundingMode.HALF_UP)
            .stripTrailingZeros();
    return plain.scale() < 0 ? plain.setScale(0) : plain;
  }

  /** What a job asks of one server, in steps. */
  Demand demand(Job job, int server) {
    return new Demand(
        job.weight(),
        stepsToProcess(job.processing().on(server)),
        stepsToWait(job.upload().on(server)),
        stepsToWait(job.download().on(server)));
  }
}
