package dev.edgewise.loadtests.stale;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Overruns;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.QueueSummary;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.ServerQueue;
import dev.edgewise.learning.forecast.Gauge;
import dev.edgewise.learning.forecast.Outlook;
import java.util.Optional;

/** A server whose queue goes by forecasts while its jobs take their true time. */
final class StaleServer {
  interface Listener {
    void finished(int job, long time);
  }

  /** What it tells the homes. The pace is its forecast of run time over estimate. */
  record Report(long writtenAt, QueueSummary summary, Optional<Outlook> pace) {}

  /** One job, with its true size and its estimate here at full speed. */
  record Task(int job, long weight, long size, double estimate) {}

  private static final class Run {
    final Task task;
    final long forecast;
    double workLeft;
    long ran;

    Run(Task task, long forecast) {
      this.task = task;
      this.forecast = forecast;
      this.workLeft = (double) task.size();
    }
  }

  private final ServerQueue<Run> queue = Policy.ONDISC.newQueue(Fairness.NONE);
  private final Gauge pace = new Gauge(0);
  private final SlowSpells spells;
  private final Listener listener;
  private long now;

  StaleServer(SlowSpells spells, Listener listener) {
    this.spells = spells;
    this.listener = listener;
    queue.advanceTo(0);
  }

  Optional<Outlook> pace() {
    return pace.read(now)
        .filter(learned -> learned.samples() >= StaleFleet.RUNS_THAT_CORRECT_AN_ESTIMATE);
  }

  Report report() {
    return new Report(now, queue.summary(), pace());
  }

  Quote quote(Demand demand) {
    return queue.quote(demand);
  }

  void add(Task task, long forecast) {
    queue.add(new Run(task, forecast), task.weight(), forecast);
  }

  /** Ends a job, which on a cloud has run outside the queue. */
  void finish(Task task, long ran) {
    pace.observe(now, (double) ran / task.estimate());
    listener.finished(task.job(), now);
  }

  void runUntil(long time) {
    for (Run run = queue.current(); run != null && now < time; run = queue.current()) {
      double slowness = spells.slownessAt(now);
      long toEnd = Math.max(1, Math.round(run.workLeft * slowness));
      long expected = queue.remaining(run);
      long step = Math.min(Math.min(time - now, spells.untilNext(now)), Math.min(toEnd, expected));
      now += step;
      run.ran += step;
      run.workLeft -= (double) step / slowness;
      queue.advanceTo(now);
      if (step == toEnd) {
        queue.remove(run);
        finish(run.task, run.ran);
      } else if (step == expected) {
        queue.revise(run, Overruns.workLeft(run.forecast, run.ran, 1));
      }
    }
    if (time == Long.MAX_VALUE && queue.size() > 0) {
      throw new ArithmeticException("simulated time overflows");
    }
    now = time;
    queue.advanceTo(now);
  }
}
