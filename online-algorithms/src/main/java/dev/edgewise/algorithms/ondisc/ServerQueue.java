package dev.edgewise.algorithms.ondisc;

import static java.util.Objects.requireNonNull;

import dev.edgewise.algorithms.ondisc.QueueSummary.Bucket;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The jobs on one server, and which of them should run.
 *
 * <ol>
 *   <li>It belongs to one thread and has no clock. The host calls {@link #advanceTo} before each
 *       change, and again by {@link #nextChangeAt}.
 *   <li>It assumes that the host runs {@link #current} and nothing else.
 *   <li>A job leaves only through {@link #remove}. One that outruns its estimate keeps one unit of
 *       work, which makes it as dense as it can be, so the host should {@link #revise} it.
 *   <li>Every call but {@link #summary} takes O(log n) time or less. A call that throws changes
 *       nothing.
 * </ol>
 *
 * @param <J> the host's handle for a job, compared by {@code equals}
 */
public final class ServerQueue<J> {
  private final Map<J, Entry> oldestFirst = new LinkedHashMap<>();
  private final Map<Long, J> byArrival = new HashMap<>();
  private final NavigableMap<Integer, Bucket> buckets = new TreeMap<>();
  private final Set<J> startedInTurnOrder = new LinkedHashSet<>();
  private final FairTurns turns;
  private final FairTurns pausedTurns;
  private OrderedBacklog backlog;
  private boolean clockStarted;
  private long now;

  ServerQueue(Discipline discipline, Fairness fairness) {
    this.backlog = new OrderedBacklog(discipline);
    this.turns = new FairTurns(fairness);
    this.pausedTurns = new FairTurns(fairness);
  }

  /**
   * Charges the time since the last call to the current job. The first call only sets the clock.
   */
  public void advanceTo(long now) {
    if (clockStarted && now < this.now) {
      throw new IllegalArgumentException("time went back from %d to %d".formatted(this.now, now));
    }
    long elapsed = clockStarted ? Math.subtractExact(now, this.now) : 0;
    clockStarted = true;
    this.now = now;
    J running = current();
    if (running != null && elapsed > 0) {
      if (!turns.inTurn()) {
        elapseForPaused(elapsed);
      }
      turns.elapse(elapsed, running.equals(oldest()));
      revise(running, Math.max(1, remaining(running) - elapsed));
    }
  }

  /** Adds a job that arrives now. */
  public void add(J job, long weight, long work) {
    if (weight < 1 || work < 1) {
      throw new IllegalArgumentException(
          "weight %d and work %d must be positive".formatted(weight, work));
    }
    if (oldestFirst.containsKey(job)) {
      throw new IllegalArgumentException("job " + job + " is already queued");
    }
    Entry entry = backlog.newcomer(weight, work);
    backlog = backlog.plus(entry);
    oldestFirst.put(job, entry);
    byArrival.put(entry.arrival(), job);
    tally(entry, 1);
  }

  /**
   * Notes that a job has begun to run. It may now hold something that others wait for, such as a
   * lock, so under a fairness share it gets turns while it is paused.
   */
  public void started(J job) {
    entryOf(job);
    startedInTurnOrder.add(job);
  }

  /** Removes a job that has finished, perhaps early, or was cancelled. */
  public void remove(J job) {
    Entry entry = entryOf(job);
    backlog = backlog.minus(entry);
    oldestFirst.remove(job);
    byArrival.remove(entry.arrival());
    startedInTurnOrder.remove(job);
    tally(entry, -1);
    if (size() <= 1) {
      turns.reset();
      pausedTurns.reset();
    }
  }

  /** Replaces the estimate of a job's remaining work. The job keeps its age. */
  public void revise(J job, long remaining) {
    if (remaining < 1) {
      throw new IllegalArgumentException("remaining work must be positive, not " + remaining);
    }
    Entry before = entryOf(job);
    Entry after = before.withRemaining(remaining);
    backlog = backlog.minus(before).plus(after);
    oldestFirst.put(job, after);
    tally(before, -1);
    tally(after, 1);
  }

  public long remaining(J job) {
    return entryOf(job).remaining();
  }

  /** The job that should hold the server now, or null if there is none. */
  public @Nullable J current() {
    if (oldestFirst.isEmpty()) {
      return null;
    }
    if (turns.inTurn()) {
      return oldest();
    }
    J paused = pausedTurns.inTurn() ? nextPaused() : null;
    return paused == null ? densest() : paused;
  }

  /**
   * When the current job's estimate runs out or a fairness turn starts or ends, whichever is first.
   * {@link Long#MAX_VALUE} when idle.
   */
  public long nextChangeAt() {
    J running = current();
    if (running == null) {
      return Long.MAX_VALUE;
    }
    long untilTurn = turns.untilChange(running.equals(oldest()));
    if (!turns.inTurn() && nextPaused() != null) {
      untilTurn = Math.min(untilTurn, pausedTurns.untilChange(false));
    }
    return Saturating.add(now, Math.min(remaining(running), untilTurn));
  }

  /**
   * Prices a job dispatched now. The queue drains during its upload; fairness turns are ignored.
   */
  public Quote quote(Demand demand) {
    return backlog.after(demand.upload()).quoteOnArrival(demand, backlog.work());
  }

  /** What runs before this job, counting a fairness turn under way but no later one. */
  public Standing standing(J job) {
    Entry entry = entryOf(job);
    if (job.equals(current())) {
      return new Standing(0, 0);
    }
    OrderedBacklog.Totals ahead = backlog.ahead(entry);
    Entry running = entryOf(requireNonNull(current()));
    if (backlog.discipline().compare(running, entry) > 0) {
      long turn =
          Math.min(running.remaining(), (turns.inTurn() ? turns : pausedTurns).untilChange(true));
      return new Standing(ahead.jobs() + 1, ahead.work() + turn);
    }
    return new Standing(ahead.jobs(), ahead.work());
  }

  public int size() {
    return oldestFirst.size();
  }

  /** The queue as other nodes see it. Its cost depends on the number of buckets only. */
  public QueueSummary summary() {
    return new QueueSummary(List.copyOf(buckets.values()));
  }

  OrderedBacklog backlog() {
    return backlog;
  }

  private J densest() {
    return requireNonNull(byArrival.get(backlog.first().arrival()));
  }

  /**
   * The started job whose turn comes next. The oldest has its own turns, and the densest needs
   * none.
   */
  private @Nullable J nextPaused() {
    for (J job : startedInTurnOrder) {
      if (!job.equals(oldest()) && !job.equals(densest())) {
        return job;
      }
    }
    return null;
  }

  private void elapseForPaused(long time) {
    J paused = nextPaused();
    if (paused == null) {
      pausedTurns.reset();
      return;
    }
    boolean hadTurn = pausedTurns.inTurn();
    pausedTurns.elapse(time, false);
    if (hadTurn && !pausedTurns.inTurn()) {
      startedInTurnOrder.remove(paused);
      startedInTurnOrder.add(paused);
    }
  }

  private J oldest() {
    return oldestFirst.keySet().iterator().next();
  }

  private Entry entryOf(J job) {
    Entry entry = oldestFirst.get(job);
    if (entry == null) {
      throw new IllegalArgumentException("job " + job + " is not queued");
    }
    return entry;
  }

  private void tally(Entry entry, int sign) {
    buckets.compute(
        Density.bucket(entry.weight(), entry.remaining()),
        (density, bucket) -> {
          long work = (bucket == null ? 0 : bucket.work()) + sign * entry.remaining();
          long weight = (bucket == null ? 0 : bucket.weight()) + sign * entry.weight();
          return work == 0 ? null : new Bucket(density, work, weight);
        });
  }
}
