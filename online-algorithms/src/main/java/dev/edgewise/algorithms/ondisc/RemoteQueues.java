package dev.edgewise.algorithms.ondisc;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;

/** One home's view of another node's queues: their last summaries, carried forward. */
public final class RemoteQueues {
  private static final int MAX_UNSEEN_DISPATCHES = 1024;

  /** A job sent there. Its serial says whether a summary includes it. */
  public record Dispatch(long serial, long at, int slot, long weight, long work) {}

  private record Projection(QueueSummary summary, long asOf) {
    QueueSummary at(long time) {
      return summary.after(time - asOf);
    }
  }

  private final Deque<Dispatch> unseen = new ArrayDeque<>();
  private final List<Projection> slots = new ArrayList<>();

  /** Takes newer summaries, and adds to them each dispatch that is not settled. */
  public void update(List<QueueSummary> summaries, long writtenAt, Predicate<Dispatch> settled) {
    slots.clear();
    summaries.forEach(summary -> slots.add(new Projection(summary, writtenAt)));
    unseen.removeIf(settled.or(sent -> sent.slot() >= slots.size()));
    unseen.forEach(this::project);
  }

  /** Counts a dispatch in the quotes until the summaries do. */
  public void add(Dispatch dispatch) {
    if (unseen.size() == MAX_UNSEEN_DISPATCHES) {
      unseen.remove();
    }
    unseen.add(dispatch);
    project(dispatch);
  }

  public Quote quote(int slot, long now, Demand demand) {
    return slots.get(slot).at(now).quote(demand);
  }

  private void project(Dispatch dispatch) {
    Projection before = slots.get(dispatch.slot());
    long at = Math.max(before.asOf(), dispatch.at());
    slots.set(
        dispatch.slot(),
        new Projection(before.at(at).plus(dispatch.weight(), dispatch.work()), at));
  }
}
