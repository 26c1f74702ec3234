package dev.edgewise.algorithms.spin;

import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A job that takes all its devices at once and keeps them to its end. It holds estimates only.
 * {@link #listed} makes one from a fixed list, and {@link Topology#gang} from a device hierarchy.
 */
public abstract sealed class Gang permits ListedGang, ShapedGang {
  private final String id;

  Gang(String id) {
    this.id = id;
  }

  /**
   * A gang that runs on any one of the sets. Gangs may share an unmodifiable list.
   *
   * @param estimates by position in the list, each from 1 to {@link Placement#MAX_TIME}
   */
  public static Gang listed(String id, List<DeviceSet> sets, IntToLongFunction estimates) {
    return new ListedGang(id, sets, estimates);
  }

  public String id() {
    return id;
  }

  /** The fewest devices that it can run on. */
  abstract int width();

  /** Its least estimate. */
  abstract long shortest();

  /** Its fastest placement on these devices, unless that is estimated above {@code slowest}. */
  abstract @Nullable Placement fastestWithin(BitSet free, long slowest);

  /** Up to {@code cap} good placements, given how long each device is busy; earliest end first. */
  abstract List<Placement> placements(long[] busyFor, int cap);

  Placement earliestFinish(long[] busyFor) {
    return placements(busyFor, 1).get(0);
  }

  boolean fits(BitSet free) {
    return fastestWithin(free, Long.MAX_VALUE) != null;
  }

  double deviceTime() {
    return (double) width() * shortest();
  }

  static Comparator<Placement> byFinish(long[] busyFor) {
    return Comparator.<Placement>comparingLong(placement -> placement.finish(busyFor))
        .thenComparingLong(Placement::estimate);
  }
}
