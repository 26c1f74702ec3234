package dev.edgewise.node.drivers;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;

/**
 * Where attempts' code runs. The threads are daemons that end when idle, so nothing closes them.
 */
final class Threads {
  private final Executor loop;
  private final ExecutorService pool = Executors.newCachedThreadPool(daemons("edgewise-job"));
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, daemons("edgewise-job-timer"));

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

  private static ThreadFactory daemons(String name) {
    return work -> {
      Thread thread = new Thread(work, name);
      thread.setDaemon(true);
      return thread;
    };
  }
}
