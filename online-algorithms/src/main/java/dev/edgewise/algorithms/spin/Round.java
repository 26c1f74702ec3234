package dev.edgewise.algorithms.spin;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** One decision in the making. */
final class Round {
  private final long now;
  private final BitSet free = new BitSet();
  private final long[] busyFor;
  private final List<Decision.Start> starts = new ArrayList<>();
  private int freeCount;
  private long askAgainAt = Long.MAX_VALUE;

  /** A device is free if it is busy for 0. */
  Round(long now, long[] busyFor) {
    this.now = now;
    this.busyFor = busyFor;
    for (int device = 0; device < busyFor.length; device++) {
      free.set(device, busyFor[device] == 0);
    }
    freeCount = free.cardinality();
  }

  long now() {
    return now;
  }

  /** Not to be changed. */
  BitSet free() {
    return free;
  }

  int freeCount() {
    return freeCount;
  }

  /** How long each device is expected to stay taken. Not to be changed. */
  long[] busyFor() {
    return busyFor;
  }

  @Nullable Placement fastestFree(Gang gang, long slowest) {
    return gang.width() > freeCount ? null : gang.fastestWithin(free, slowest);
  }

  void start(Waiting waiting, Placement placement) {
    if (waiting.left || !placement.devices().within(free)) {
      throw new IllegalStateException(
          "gang %s cannot start on %s".formatted(waiting.gang.id(), placement.devices()));
    }
    waiting.left = true;
    starts.add(new Decision.Start(waiting.gang.id(), placement));
    withhold(placement);
  }

  /** Keeps the devices from others until a run on them would end. */
  void withhold(Placement placement) {
    long finish = placement.finish(busyFor);
    placement.devices().stream().forEach(device -> busyFor[device] = finish);
    placement.devices().mark(free, false);
    freeCount = free.cardinality();
  }

  void askAgainAt(long time) {
    askAgainAt = Math.min(askAgainAt, time);
  }

  Decision decision() {
    return new Decision(
        List.copyOf(starts),
        askAgainAt == Long.MAX_VALUE ? OptionalLong.empty() : OptionalLong.of(askAgainAt));
  }
}
