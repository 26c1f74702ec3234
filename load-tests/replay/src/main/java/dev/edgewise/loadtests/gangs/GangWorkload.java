package dev.edgewise.loadtests.gangs;

import dev.edgewise.algorithms.spin.Placement;
import dev.edgewise.algorithms.spin.offline.GangInstance;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;

/**
 * An instance to replay.
 *
 * @param deviceNames by number
 * @param decimals the instance counts in the input's unit over ten to this power
 * @param skipped how many records of the whole input could not be used, by reason
 */
public record GangWorkload(
    GangInstance instance, List<String> deviceNames, int decimals, Map<String, Long> skipped) {
  public GangWorkload releasedTogether() {
    return new GangWorkload(
        new GangInstance(
            instance.devices(), instance.jobs().stream().map(job -> job.releasedAt(0)).toList()),
        deviceNames,
        decimals,
        skipped);
  }

  /** A time of the instance in the input's unit. */
  BigDecimal shown(long ticks) {
    BigDecimal time = BigDecimal.valueOf(ticks, decimals).stripTrailingZeros();
    return time.setScale(Math.max(0, time.scale()), RoundingMode.UNNECESSARY);
  }

  /** The reverse, for a time that is not negative; it stops at the longest that there is. */
  long ticks(long time) {
    return BigDecimal.valueOf(time)
        .movePointRight(decimals)
        .min(BigDecimal.valueOf(Placement.MAX_TIME))
        .longValue();
  }
}
