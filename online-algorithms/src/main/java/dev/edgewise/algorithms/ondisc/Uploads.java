package dev.edgewise.algorithms.ondisc;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The jobs on their way to one server, and the exact quote that takes them into account. */
final class Uploads<J> {
  /*
   * The quote is the cost of running the server's jobs with the newcomer, less the cost without it.
   * Nothing differs before the newcomer arrives, so each upload remembers a forecast of the backlog
   * just after its own arrival, and a quote starts from the last forecast before the newcomer's.
   * If no upload arrives later, a closed formula finishes the job in O(log n). Otherwise both
   * futures are played out, in O(k log n) for k later uploads.
   *
   * Forecasts are made on demand, and the uploads that have one always come first in the order.
   */
  private record Arrival(long time, long sequence) {}

  private static final class Upload<J> {
    final J job;
    final Demand demand;
    @Nullable OrderedBacklog forecast;

    Upload(J job, Demand demand) {
      this.job = job;
      this.demand = demand;
    }
  }

  private final NavigableMap<Arrival, Upload<J>> inFlight =
      new TreeMap<>(Comparator.comparingLong(Arrival::time).thenComparingLong(Arrival::sequence));
  private long started;
  private long work;

  long work() {
    return work;
  }

  long nextArrival() {
    return inFlight.isEmpty() ? Long.MAX_VALUE : inFlight.firstKey().time();
  }

  void start(J job, Demand demand, long now) {
    Arrival arrival = new Arrival(Math.addExact(now, demand.upload()), started++);
    work = Math.addExact(work, demand.work());
    forget(inFlight.tailMap(arrival, false).values());
    inFlight.put(arrival, new Upload<>(job, demand));
  }

  /** Moves the jobs that have arrived into the queue. */
  void deliver(long now, ServerQueue<J> queue) {
    while (nextArrival() <= now) {
      Upload<J> upload = inFlight.pollFirstEntry().getValue();
      work -= upload.demand.work();
      queue.add(upload.job, upload.demand.weight(), upload.demand.work());
    }
  }

  /** For when the server may have left its running order, as in a fairness turn. */
  void forgetForecasts() {
    forget(inFlight.values());
  }

  Quote quote(Demand demand, OrderedBacklog present, long now, long reportedBacklog) {
    Arrival arrival = new Arrival(Math.addExact(now, demand.upload()), started);
    OrderedBacklog found = forecast(arrival, present, now);
    if (inFlight.higherKey(arrival) == null) {
      return found.quoteOnArrival(demand, reportedBacklog);
    }
    Entry newcomer = found.newcomer(demand.weight(), demand.work());
    List<QueueProjection.Arrival> arrivals =
        new ArrayList<>(List.of(new QueueProjection.Arrival(0, newcomer)));
    inFlight
        .tailMap(arrival, false)
        .forEach(
            (later, upload) -> {
              long number = newcomer.arrival() + arrivals.size();
              Entry entry = new Entry(upload.demand.weight(), upload.demand.work(), number);
              arrivals.add(new QueueProjection.Arrival(later.time() - arrival.time(), entry));
            });
    QueueProjection with = QueueProjection.of(found, arrivals);
    QueueProjection without = QueueProjection.of(found, arrivals.subList(1, arrivals.size()));
    long stay = with.firstArrivalEnds();
    long delayToOthers = with.cost() - Math.multiplyExact(demand.weight(), stay) - without.cost();
    return Quote.of(demand, stay - demand.work(), delayToOthers, reportedBacklog);
  }

  /** The backlog that a job will find on its arrival. */
  private OrderedBacklog forecast(Arrival arrival, OrderedBacklog present, long now) {
    OrderedBacklog backlog = present;
    long time = now;
    Deque<Map.Entry<Arrival, Upload<J>>> unforecast = new ArrayDeque<>();
    for (var earlier = inFlight.lowerEntry(arrival);
        earlier != null;
        earlier = inFlight.lowerEntry(earlier.getKey())) {
      OrderedBacklog known = earlier.getValue().forecast;
      if (known != null) {
        backlog = known;
        time = earlier.getKey().time();
        break;
      }
      unforecast.push(earlier);
    }
    for (Map.Entry<Arrival, Upload<J>> next : unforecast) {
      Demand demand = next.getValue().demand;
      backlog = backlog.after(next.getKey().time() - time);
      backlog = backlog.plus(backlog.newcomer(demand.weight(), demand.work()));
      time = next.getKey().time();
      next.getValue().forecast = backlog;
    }
    return backlog.after(arrival.time() - time);
  }

  private void forget(Collection<Upload<J>> uploads) {
    for (Upload<J> upload : uploads) {
      if (upload.forecast == null) {
        return;
      }
      upload.forecast = null;
    }
  }
}
