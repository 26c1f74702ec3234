package dev.edgewise.algorithms.spin;

import java.util.BitSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A gang whose placements are given one by one. Ties go to the earlier in the list. */
final class ListedGang extends Gang {
  private final List<DeviceSet> sets;
  private final IntToLongFunction estimates;
  private final int width;
  private final long shortest;

  ListedGang(String id, List<DeviceSet> sets, IntToLongFunction estimates) {
    super(id);
    LongSummaryStatistics range =
        IntStream.range(0, sets.size()).mapToLong(estimates).summaryStatistics();
    if (sets.isEmpty() || range.getMin() < 1 || range.getMax() > Placement.MAX_TIME) {
      throw new IllegalArgumentException(
          "gang %s needs placements with estimates from 1 to %d".formatted(id, Placement.MAX_TIME));
    }
    this.sets = List.copyOf(sets);
    this.estimates = estimates;
    this.width = sets.stream().mapToInt(DeviceSet::size).min().orElseThrow();
    this.shortest = range.getMin();
  }

  @Override
  int width() {
    return width;
  }

  @Override
  long shortest() {
    return shortest;
  }

  @Override
  @Nullable Placement fastestWithin(BitSet free, long slowest) {
    Placement fastest = null;
    long limit = slowest;
    for (int number = 0; number < sets.size() && limit >= shortest; number++) {
      if (sets.get(number).within(free) && estimates.applyAsLong(number) <= limit) {
        fastest = placement(number);
        limit = fastest.estimate() - 1;
      }
    }
    return fastest;
  }

  @Override
  List<Placement> placements(long[] busyFor, int cap) {
    return all().sorted(byFinish(busyFor)).limit(cap).toList();
  }

  @Override
  Placement earliestFinish(long[] busyFor) {
    return all().min(byFinish(busyFor)).orElseThrow();
  }

  private Stream<Placement> all() {
    return IntStream.range(0, sets.size()).mapToObj(this::placement);
  }

  private Placement placement(int number) {
    return new Placement(sets.get(number), estimates.applyAsLong(number), number);
  }
}
