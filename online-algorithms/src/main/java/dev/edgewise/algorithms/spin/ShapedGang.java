package dev.edgewise.algorithms.spin;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A gang whose placements are too many to list. They are made when needed, from the devices that
 * are free or will be soonest, so no cap keeps it off idle devices.
 */
final class ShapedGang extends Gang {
  // Placements of one span are disjoint, so part of the cap leaves room for a whole batch.
  private static final int CLOSEST_SHARE = 2;
  private static final int SPREAD_SHARE = 12;

  private final Topology topology;
  private final Topology.Shape shape;
  private final BitSet allowed;
  private final Span closest;
  private final Map<Span, Long> estimates = new EnumMap<>(Span.class);

  ShapedGang(
      String id,
      Topology topology,
      Topology.Shape shape,
      BitSet allowed,
      Span closest,
      ToLongFunction<Span> estimator) {
    super(id);
    this.topology = topology;
    this.shape = shape;
    this.allowed = allowed;
    this.closest = closest;
    // The closest placement has to be the fastest too.
    long estimate = 1;
    for (Span span : Span.OUTWARDS) {
      estimate = Math.min(Placement.MAX_TIME, Math.max(estimate, estimator.applyAsLong(span)));
      estimates.put(span, estimate);
    }
  }

  @Override
  int width() {
    return shape.workers() * shape.devicesEach();
  }

  @Override
  long shortest() {
    return estimate(closest);
  }

  @Override
  @Nullable Placement fastestWithin(BitSet free, long slowest) {
    BitSet usable = (BitSet) free.clone();
    usable.and(allowed);
    if (slowest < shortest() || usable.cardinality() < width()) {
      return null;
    }
    Pool pool = new Pool(topology, shape, usable);
    Span span = pool.closestSpan();
    return span == null || estimate(span) > slowest
        ? null
        : new Placement(pool.take(), estimate(span), 0);
  }

  @Override
  List<Placement> placements(long[] busyFor, int cap) {
    int[] soonestFirst = soonestFirst(busyFor);

    return Span.OUTWARDS.stream()
        .filter(span -> span.compareTo(closest) >= 0)
        .flatMap(
            span ->
                soonest(
                    span,
                    Math.max(1, cap / (span == closest ? CLOSEST_SHARE : SPREAD_SHARE)),
                    soonestFirst,
                    busyFor)
                    .stream())
        .distinct()
        .sorted(byFinish(busyFor))
        .limit(cap)
        .toList();
  }

  /**
   * Each device is packed into one number with its time, since boxed sorting took most of a plan.
   */
  private int[] soonestFirst(long[] busyFor) {
    long count = busyFor.length;
    long longest = Long.MAX_VALUE / count - 1;
    return allowed.stream()
        .mapToLong(device -> Math.min(longest, busyFor[device]) * count + device)
        .sorted()
        .mapToInt(packed -> (int) (packed % count))
        .toArray();
  }

  /** Disjoint placements no wider than the span, in the order in which they come free. */
  private List<Placement> soonest(Span widest, int count, int[] soonestFirst, long[] busyFor) {
    List<Placement> found = new ArrayList<>();
    Pool pool = new Pool(topology, shape, new BitSet());
    int next = 0;
    while (found.size() < count) {
      Span span = pool.closestSpan();
      if (span != null && span.compareTo(widest) <= 0) {
        found.add(new Placement(pool.take(), estimate(span), 0));
      } else if (next == soonestFirst.length) {
        break;
      } else {
        long time = busyFor[soonestFirst[next]];
        while (next < soonestFirst.length && busyFor[soonestFirst[next]] == time) {
          pool.add(soonestFirst[next++]);
        }
      }
    }
    return found;
  }

  private long estimate(Span span) {
    return requireNonNull(estimates.get(span));
  }
}
