package dev.edgewise.learning.forecast;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * Divides whole units of work so that all parts end together. With cautious times per unit, it is
 * the conservative scheduling of Yang, Schopf and Foster (SC 2003) as we reconstruct it.
 */
public final class Split {
  /** Somewhere to run a part, which would end at {@code start + units * perUnit}. */
  public record Lane(double start, double perUnit) {
    public Lane {
      if (!(start >= 0 && perUnit > 0 && Double.isFinite(start + perUnit))) {
        throw new IllegalArgumentException(
            "a lane cannot start at %s and take %s a unit".formatted(start, perUnit));
      }
    }

    double end(long units) {
      return start + (double) units * perUnit;
    }
  }

  private Split() {}

  /** Returns each lane's units, such that the last part ends soonest. There must be a lane. */
  public static long[] of(long units, List<Lane> lanes) {
    double end = endIfDivisible(units, lanes);
    long[] shares = new long[lanes.size()];
    long left = units;
    Queue<Integer> soonest =
        new PriorityQueue<>(
            Comparator.<Integer>comparingDouble(lane -> lanes.get(lane).end(shares[lane] + 1))
                .thenComparingInt(lane -> lane));
    for (int index = 0; index < shares.length; index++) {
      Lane lane = lanes.get(index);
      shares[index] = Math.min(left, (long) Math.max(0, (end - lane.start()) / lane.perUnit()));
      left -= shares[index];
      soonest.add(index);
    }
    // Rounding down leaves about a unit a lane, or more where the times dwarf a unit's.
    while (left > 0) {
      int lane = soonest.remove();
      long more = Math.max(1, left / shares.length);
      shares[lane] += more;
      left -= more;
      soonest.add(lane);
    }
    return shares;
  }

  /** Lanes join in the order of their starts, for as long as they start before the end. */
  private static double endIfDivisible(long units, List<Lane> lanes) {
    double end = Double.POSITIVE_INFINITY;
    double work = (double) units;
    double rate = 0;
    for (Lane lane : lanes.stream().sorted(Comparator.comparingDouble(Lane::start)).toList()) {
      if (lane.start() < end) {
        work += lane.start() / lane.perUnit();
        rate += 1 / lane.perUnit();
        end = work / rate;
      }
    }
    return end;
  }
}
