package dev.edgewise.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** Numbered jobs at a steady pace, from one client for each node. Each resends until answered. */
final class Load implements AutoCloseable {
  private record Client(AtomicBoolean stopping, CompletableFuture<Void> done) {}

  private final AtomicInteger count;
  private final Duration gap;
  private final IntFunction<JobSpec.Builder> jobs;
  private final AtomicInteger next = new AtomicInteger();
  private final Map<Victim, Client> clients = new HashMap<>();
  private final Map<Victim, Consumer<String>> dead = new ConcurrentHashMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  Load(int count, Duration gap, IntFunction<JobSpec.Builder> jobs) {
    this.count = new AtomicInteger(count);
    this.gap = gap;
    this.jobs = jobs;
  }

  Load through(Victim... homes) {
    for (Victim home : homes) {
      AtomicBoolean stopping = new AtomicBoolean();
      clients.put(
          home,
          new Client(stopping, CompletableFuture.runAsync(() -> feed(home, stopping), threads)));
    }
    return this;
  }

  boolean isDone() {
    return clients.values().stream().allMatch(client -> client.done().isDone());
  }

  /** Stops a client, once its last request has had an answer. */
  void leave(Victim home) {
    Client client = clients.remove(home);
    client.stopping().set(true);
    client.done().orTimeout(1, TimeUnit.MINUTES).join();
  }

  /**
   * Stops the client of a node that will never answer. The listener hears of the id that it gives
   * up.
   */
  void abandon(Victim home, Consumer<String> unanswered) {
    dead.put(home, unanswered);
    leave(home);
    dead.remove(home);
  }

  private void feed(Victim home, AtomicBoolean stopping) {
    try {
      for (int number; !stopping.get() && (number = nextNumber()) >= 0; ) {
        JobSpec job = jobs.apply(number).build();
        do {
          LockSupport.parkNanos(gap.toNanos());
        } while (!isSettled(home, job, stopping));
      }
    } catch (InterruptedException testIsOver) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized int nextNumber() {
    return next.get() < count.get() ? next.getAndIncrement() : -1;
  }

  private boolean isSettled(Victim home, JobSpec job, AtomicBoolean stopping)
      throws InterruptedException {
    try {
      int status = home.api.offer(job).statusCode();
      assertThat(status).isIn(200, 202, 429, 503);
      return status < 300 || stopping.get();
    } catch (IOException unanswered) {
      Consumer<String> listener = dead.get(home);
      if (listener != null) {
        listener.accept(job.id());
        count.incrementAndGet();
      }
      return listener != null;
    }
  }

  @Override
  public void close() {
    try {
      List.copyOf(clients.keySet()).forEach(this::leave);
    } finally {
      threads.shutdownNow();
    }
  }
}
