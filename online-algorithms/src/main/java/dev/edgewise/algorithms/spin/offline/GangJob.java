package dev.edgewise.algorithms.spin.offline;

import dev.edgewise.algorithms.spin.DeviceSet;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * A gang with its true run times, which no policy is shown.
 *
 * @param sets the devices of each placement
 * @param estimates by placement
 * @param actuals by placement, each from 1 to {@code Placement.MAX_TIME}
 */
public record GangJob(
    String id,
    long release,
    List<DeviceSet> sets,
    IntToLongFunction estimates,
    IntToLongFunction actuals) {
  public GangJob {
    sets = List.copyOf(sets);
  }

  public long actual(int placement) {
    return actuals.applyAsLong(placement);
  }

  public GangJob releasedAt(long time) {
    return new GangJob(id, time, sets, estimates, actuals);
  }

  long shortest() {
    return IntStream.range(0, sets.size()).mapToLong(actuals).min().orElseThrow();
  }

  double leastDeviceTime() {
    return IntStream.range(0, sets.size())
        .mapToDouble(each -> (double) actual(each) * sets.get(each).size())
        .min()
        .orElseThrow();
  }
}
