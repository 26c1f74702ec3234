package dev.edgewise.algorithms.ondisc;

import java.util.Objects;

/**
 * An edge server in simulated time: a {@link ServerQueue} whose jobs take exactly the work they
 * declared, with an upload link in front of it. Its quotes count the jobs still uploading.
 *
 * @param <J> the host's handle for a job, compared by {@code equals}
 */
public final class SimulatedServer<J> {
  /** Hears of each uninterrupted run of a job, once that run is over. */
  public interface Listener<J> {
    void ran(J job, long start, long end, boolean finished);
  }

  private final ServerQueue<J> queue;
  private final Uploads<J> uploads = new Uploads<>();
  private final Listener<J> listener;
  private final boolean pricesWaiting;
  private final boolean takesFairTurns;
  private long now;
  private long runningSince;

  /** An idle server at time 0. */
  public SimulatedServer(Policy policy, Fairness fairness, Listener<J> listener) {
    this.queue = policy.newQueue(fairness);
    this.listener = listener;
    this.pricesWaiting = policy == Policy.ONDISC || policy.sharesSlots();
    this.takesFairTurns = fairness.share() > 0;
    queue.advanceTo(0);
  }

  /**
   * Prices a job dispatched now. The baselines read only the backlog and the job's own times, so
   * their quotes leave waiting and delay to others at zero.
   */
  public Quote quote(Demand demand) {
    long backlog = Math.addExact(queue.backlog().work(), uploads.work());
    return pricesWaiting
        ? uploads.quote(demand, queue.backlog(), now, backlog)
        : Quote.of(demand, 0, 0, backlog);
  }

  /** Starts a job's upload. */
  public void dispatch(J job, Demand demand) {
    uploads.start(job, demand, now);
  }

  /** Runs until the given time, which is not in the past. */
  public void runUntil(long time) {
    while (now < time || uploads.nextArrival() == now) {
      stepTo(Math.min(time, nextEvent()));
    }
  }

  /** Runs until every job has finished. */
  public void runToEnd() {
    while (queue.size() > 0 || uploads.work() > 0) {
      stepTo(nextEvent());
    }
  }

  private long nextEvent() {
    return Math.min(queue.nextChangeAt(), uploads.nextArrival());
  }

  private void stepTo(long time) {
    if (time == Long.MAX_VALUE) {
      throw new ArithmeticException("simulated time overflows");
    }
    J running = queue.current();
    boolean finished = running != null && queue.remaining(running) == time - now;
    if (takesFairTurns && time > now) {
      uploads.forgetForecasts();
      if (running != null) {
        queue.started(running);
      }
    }
    now = time;
    queue.advanceTo(now);
    if (running != null && finished) {
      queue.remove(running);
    }
    uploads.deliver(now, queue);
    if (!Objects.equals(running, queue.current())) {
      if (running != null && now > runningSince) {
        listener.ran(running, runningSince, now, finished);
      }
      runningSince = now;
    }
  }
}
