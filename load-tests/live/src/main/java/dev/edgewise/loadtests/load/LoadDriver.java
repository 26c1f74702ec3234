package dev.edgewise.loadtests.load;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Progress;
import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * Plays arrivals against a target. In an open loop a job's time runs from when it was due, so a
 * stall counts against every job that it holds up. A closed loop sends a job whenever one ends.
 */
public final class LoadDriver {
  /** Jobs that are due while this many are open count as errors, so that memory stays bounded. */
  static final int MAX_OPEN = 10_000;

  private static final int MAX_ERROR_KINDS = 20;

  /** A failure can come at once, again and again, and must neither spin nor fill the stack. */
  private static final Executor AFTER_A_FAILURE =
      CompletableFuture.delayedExecutor(10, TimeUnit.MILLISECONDS);

  /** Hears of each job that succeeded, one call at a time. */
  public interface Listener {
    Listener NONE = (job, dueNanos, responseNanos, result) -> {};

    void ended(Arrivals.Arrival job, long dueNanos, long responseNanos, @Nullable Object result);
  }

  private final LoadTarget target;
  private final Listener listener;
  private final Progress progress;
  private final long origin = System.nanoTime();

  // All guarded by this.
  private final Histogram micros = new Histogram(3);
  private final Map<String, Long> errors = new TreeMap<>();
  private long sent;
  private long open;
  private long lastEndNanos;
  private double weightedSeconds;
  private boolean over;

  /** A driver is for one run, which begins as it is made. */
  public LoadDriver(LoadTarget target, Listener listener, Progress progress) {
    this.target = target;
    this.listener = listener;
    this.progress = progress;
  }

  /** Blocks until all jobs have ended, or for so long after the last was sent. */
  public Measurement openLoop(Arrivals arrivals, Duration patience) throws InterruptedException {
    Iterator<Arrivals.Arrival> jobs = arrivals.stream().iterator();
    for (Arrivals.Arrival job = jobs.next();
        job != null && job.offsetNanos() < arrivals.duration().toNanos();
        job = jobs.hasNext() ? jobs.next() : null) {
      sleepUntil(origin + job.offsetNanos());
      send(job, job.offsetNanos(), () -> {});
      report(arrivals);
    }
    return finish(arrivals, 0, patience);
  }

  public Measurement closedLoop(Arrivals arrivals, int inFlight, Duration patience)
      throws InterruptedException {
    if (inFlight < 1 || inFlight > MAX_OPEN) {
      throw new BadInputException("--in-flight must be from 1 to " + MAX_OPEN);
    }
    Iterator<Arrivals.Arrival> jobs = arrivals.stream().iterator();
    for (int lane = 0; lane < inFlight; lane++) {
      sendNext(jobs, arrivals.duration());
    }
    return finish(arrivals, arrivals.duration().toNanos(), patience);
  }

  /** Sleeps until {@link System#nanoTime} reaches this value. */
  public static void sleepUntil(long nanoTime) throws InterruptedException {
    for (long left = nanoTime - System.nanoTime(); left > 0; left = nanoTime - System.nanoTime()) {
      LockSupport.parkNanos(left);
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }

  private void sendNext(Iterator<Arrivals.Arrival> jobs, Duration duration) {
    Arrivals.Arrival job;
    synchronized (this) {
      job = !over && jobs.hasNext() && elapsed() < duration.toNanos() ? jobs.next() : null;
    }
    if (job != null) {
      send(job, elapsed(), () -> sendNext(jobs, duration));
    }
  }

  private void send(Arrivals.Arrival job, long dueNanos, Runnable then) {
    long index;
    synchronized (this) {
      index = sent++;
      if (open >= MAX_OPEN) {
        count("not sent, as " + MAX_OPEN + " jobs were open", 1);
        return;
      }
      open++;
    }
    var unused =
        target
            .run(index, job)
            .whenComplete(
                (result, failure) -> {
                  record(job, dueNanos, result, failure);
                  Executor when = failure == null ? Runnable::run : AFTER_A_FAILURE;
                  when.execute(
                      () -> {
                        then.run();
                        close();
                      });
                });
  }

  private synchronized void record(
      Arrivals.Arrival job, long dueNanos, @Nullable Object result, @Nullable Throwable failure) {
    if (over) {
      return;
    }
    lastEndNanos = elapsed();
    if (failure == null) {
      micros.recordValue((lastEndNanos - dueNanos) / 1_000);
      weightedSeconds += job.weight() * ((lastEndNanos - dueNanos) / 1e9);
      listener.ended(job, dueNanos, lastEndNanos - dueNanos, result);
    } else {
      count(
          String.valueOf(
              (failure instanceof CompletionException
                      ? requireNonNullElse(failure.getCause(), failure)
                      : failure)
                  .getMessage()),
          1);
    }
  }

  private synchronized void close() {
    if (--open == 0) {
      notifyAll();
    }
  }

  private synchronized Measurement finish(
      Arrivals arrivals, long sendingUntilNanos, Duration patience) throws InterruptedException {
    long deadline = Math.max(elapsed(), sendingUntilNanos) + patience.toNanos();
    while (open > 0 && elapsed() < deadline) {
      wait(200);
      report(arrivals);
    }
    over = true;
    count(
        "no result in time",
        sent - micros.getTotalCount() - errors.values().stream().mapToLong(Long::longValue).sum());
    return Measurement.of(sent, micros, errors, lastEndNanos / 1e9, weightedSeconds);
  }

  private void count(String kind, long jobs) {
    if (jobs > 0) {
      errors.merge(
          errors.size() < MAX_ERROR_KINDS || errors.containsKey(kind) ? kind : "other",
          jobs,
          Long::sum);
    }
  }

  private synchronized void report(Arrivals arrivals) {
    progress.report(
        "jobs done",
        micros.getTotalCount(),
        arrivals.count() == Arrivals.MAX_COUNT ? 0 : arrivals.count());
  }

  private long elapsed() {
    return System.nanoTime() - origin;
  }
}
