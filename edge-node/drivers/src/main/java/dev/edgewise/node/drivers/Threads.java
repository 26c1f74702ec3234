package dev.edgewise.node.drivers;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.edgewise.node.support.DaemonThreads;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;

/** Where attempts' code runs. The threads are daemons that end when idle. */
final class Threads {
  private final Executor loop;
  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          MINUTES,
          new SynchronousQueue<>(),
          DaemonThreads.named("edgewise-job"));
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, DaemonThreads.named("edgewise-job-timer"));

  Threads(Executor loop) {
    this.loop = loop;
    timer.setRemoveOnCancelPolicy(true);
    timer.setKeepAliveTime(1, MINUTES);
    timer.allowCoreThreadTimeOut(true);
  }

  void onLoop(Runnable callback) {
    try {
      loop.execute(callback);
    } catch (RejectedExecutionException nodeHasStopped) {
      // The loop has stopped, so the callback has no use.
    }
  }

  void offLoop(Runnable blockingWork) {
    pool.execute(blockingWork);
  }

  Future<?> after(Duration delay, Runnable shortWork) {
    return timer.schedule(shortWork, delay.toNanos(), NANOSECONDS);
  }

  /**
   * Has each thread end as soon as it is idle. Work that comes late, such as a kill, still runs.
   */
  void release() {
    pool.setKeepAliveTime(1, MILLISECONDS);
    timer.setKeepAliveTime(10, MILLISECONDS);
  }
}
