package dev.edgewise.algorithms.spin;

import java.util.BitSet;
import java.util.Collection;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * The baselines. The oldest gang takes the placement where it is expected to end first, and waits
 * for it if need be. Under FIFO nobody passes it. With EASY backfill any gang may that is not
 * expected to delay it.
 */
final class ArrivalOrder implements GangPlanner {
  private final boolean backfill;
  private @Nullable Waiting head;

  ArrivalOrder(boolean backfill) {
    this.backfill = backfill;
  }

  @Override
  public void dispatch(Collection<Waiting> queue, Round round) {
    Iterator<Waiting> rest = queue.iterator();
    while (rest.hasNext()) {
      Waiting oldest = rest.next();
      if (oldest.left) {
        continue;
      }
      Placement wanted = oldest.gang.earliestFinish(round.busyFor());
      if (!wanted.devices().within(round.free())) {
        head = oldest;
        if (backfill) {
          fillAround(wanted.devices(), rest, round);
        }
        return;
      }
      round.start(oldest, wanted);
    }
  }

  @Override
  public Wait holdsBack(Waiting waiting) {
    return head == null || head.left || head.equals(waiting)
        ? Wait.because(Wait.Reason.AWAITS_BETTER_PLACEMENT)
        : Wait.because(Wait.Reason.BEHIND_ANOTHER, head.gang.id());
  }

  private static void fillAround(DeviceSet promised, Iterator<Waiting> rest, Round round) {
    long gap = promised.latest(round.busyFor());
    BitSet spare = (BitSet) round.free().clone();
    promised.mark(spare, false);
    while (rest.hasNext() && round.freeCount() > 0) {
      Waiting next = rest.next();
      Gang gang = next.gang;
      Placement placement = round.fastestFree(gang, gap);
      if (placement == null && gang.width() <= spare.cardinality()) {
        placement = gang.fastestWithin(spare, Long.MAX_VALUE);
      }
      if (placement != null && !endsSoonerByWaiting(gang, placement, round.busyFor())) {
        round.start(next, placement);
        placement.devices().mark(spare, false);
      }
    }
  }

  private static boolean endsSoonerByWaiting(Gang gang, Placement now, long[] busyFor) {
    return now.estimate() > gang.shortest()
        && gang.earliestFinish(busyFor).finish(busyFor) < now.estimate();
  }
}
