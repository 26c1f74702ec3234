package dev.edgewise.algorithms.ondisc;

import java.util.List;
import java.util.PriorityQueue;

/**
 * The result of running a backlog together with some known arrivals, from time 0.
 *
 * @param cost the arrivals' weighted completion times, plus the weighted delay they cause the
 *     backlog
 * @param firstArrivalEnds when the first of the arrivals completes
 */
record QueueProjection(long cost, long firstArrivalEnds) {
  record Arrival(long time, Entry entry) {}

  /**
   * Takes O(k log n) time for k arrivals, given in time order. The backlog's jobs keep their order
   * among themselves, so all those ahead of the best arrival can run in one step.
   */
  static QueueProjection of(OrderedBacklog start, List<Arrival> arrivals) {
    PriorityQueue<Entry> arrived = new PriorityQueue<>(start.discipline());
    OrderedBacklog backlog = start;
    long time = 0;
    long cost = 0;
    long firstArrivalEnds = 0;
    int next = 0;
    while (next < arrivals.size() || !arrived.isEmpty()) {
      while (next < arrivals.size() && arrivals.get(next).time() <= time) {
        arrived.add(arrivals.get(next++).entry());
      }
      long untilArrival =
          next < arrivals.size() ? arrivals.get(next).time() - time : Long.MAX_VALUE;
      long backlogRuns =
          arrived.isEmpty()
              ? untilArrival
              : Math.min(untilArrival, backlog.ahead(arrived.element()).work());
      if (backlogRuns > 0) {
        backlog = backlog.after(backlogRuns);
        time = Math.addExact(time, backlogRuns);
        continue;
      }
      Entry running = arrived.remove();
      long runs = Math.min(untilArrival, running.remaining());
      time = Math.addExact(time, runs);
      cost = Math.addExact(cost, Math.multiplyExact(runs, backlog.weight()));
      if (runs < running.remaining()) {
        arrived.add(running.withRemaining(running.remaining() - runs));
      } else {
        cost = Math.addExact(cost, Math.multiplyExact(running.weight(), time));
        if (running.arrival() == arrivals.get(0).entry().arrival()) {
          firstArrivalEnds = time;
        }
      }
    }
    return new QueueProjection(cost, firstArrivalEnds);
  }
}
