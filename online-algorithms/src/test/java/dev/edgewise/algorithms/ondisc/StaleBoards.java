package dev.edgewise.algorithms.ondisc;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.stream.Stream;

/**
 * A site where every server is also a home that dispatches from a board of stale summaries, plus
 * its own dispatches since. A message between two nodes takes one tick, and a mean job about 100.
 */
final class StaleBoards {
  interface DeclineRule {
    boolean declines(long trueCost, long secondBestCost);
  }

  private static final int NODES = 8;
  private static final int JOBS = 4000;
  private static final long HOP = 1;

  private record Task(int id, int home, long release, long weight, long work) {}

  private record Event(long time, long sequence, Runnable action) {}

  private record View(QueueSummary summary, long asOf) {
    QueueSummary at(long time) {
      return summary.after(time - asOf);
    }
  }

  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::sequence));
  private final List<ServerQueue<Task>> queues =
      Stream.generate(() -> Policy.ONDISC.<Task>newQueue(Fairness.NONE)).limit(NODES).toList();
  private final View[][] viewsByHome = new View[NODES][NODES];
  private final DeclineRule rule;
  private long scheduled;
  private long now;
  private long cost;

  private StaleBoards(DeclineRule rule) {
    this.rule = rule;
  }

  /** The total weighted response time when the board is refreshed at this period. */
  static long cost(long seed, double load, long boardPeriod, DeclineRule rule) {
    StaleBoards site = new StaleBoards(rule);
    Random random = new Random(seed);
    double time = 0;
    for (int id = 0; id < JOBS; id++) {
      time -= 100 / (load * NODES) * Math.log(1 - random.nextDouble());
      long work = Math.max(1, Math.round(100 * Math.exp(random.nextGaussian() - 0.5)));
      Task task = new Task(id, random.nextInt(NODES), (long) time, random.nextInt(1, 11), work);
      site.at(task.release(), () -> site.dispatch(task, 0));
    }
    site.publish();
    for (long refresh = boardPeriod; refresh < time; refresh += boardPeriod) {
      site.at(refresh, site::publish);
    }
    while (!site.events.isEmpty()) {
      Event event = site.events.remove();
      site.runUntil(event.time());
      event.action().run();
    }
    site.runUntil(Long.MAX_VALUE - 1);
    return site.cost;
  }

  private void at(long time, Runnable action) {
    events.add(new Event(time, scheduled++, action));
  }

  private void publish() {
    for (int node = 0; node < NODES; node++) {
      View view = new View(queues.get(node).summary(), now);
      for (View[] views : viewsByHome) {
        views[node] = view;
      }
    }
  }

  private void dispatch(Task task, int declines) {
    View[] views = viewsByHome[task.home()];
    List<Bid> bids = new ArrayList<>();
    for (int node = 0; node < NODES; node++) {
      Demand demand = demand(task, node, hop(task, node));
      bids.add(
          new Bid(
              node,
              node == task.home()
                  ? queues.get(node).quote(demand)
                  : views[node].at(now).quote(demand)));
    }
    Bid best = Policy.ONDISC.newDispatcher().choose(bids);
    bids.remove(best);
    long secondBest = Policy.ONDISC.newDispatcher().choose(bids).quote().cost();
    int worker = best.server();
    views[worker] = new View(views[worker].at(now).plus(task.weight(), task.work()), now);
    at(now + hop(task, worker), () -> offer(task, worker, declines, secondBest));
  }

  private void offer(Task task, int worker, int declines, long secondBest) {
    ServerQueue<Task> queue = queues.get(worker);
    long trueCost = queue.quote(demand(task, worker, 0)).cost();
    if (declines == Declines.MAX_PER_JOB || !rule.declines(trueCost, secondBest)) {
      queue.add(task, task.weight(), task.work());
      return;
    }
    View fresh = new View(queue.summary(), now);
    at(
        now + hop(task, worker),
        () -> {
          viewsByHome[task.home()][worker] = fresh;
          dispatch(task, declines + 1);
        });
  }

  private void runUntil(long time) {
    for (int node = 0; node < NODES; node++) {
      ServerQueue<Task> queue = queues.get(node);
      while (queue.nextChangeAt() <= time) {
        Task done = queue.current();
        long end = queue.nextChangeAt();
        queue.advanceTo(end);
        queue.remove(done);
        cost += done.weight() * (end + hop(done, node) - done.release());
      }
      queue.advanceTo(time);
    }
    now = time;
  }

  private static Demand demand(Task task, int node, long upload) {
    return new Demand(task.weight(), task.work(), upload, hop(task, node));
  }

  private static long hop(Task task, int node) {
    return node == task.home() ? 0 : HOP;
  }
}
