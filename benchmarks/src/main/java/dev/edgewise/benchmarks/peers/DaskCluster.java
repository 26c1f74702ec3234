package dev.edgewise.benchmarks.peers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.edgewise.loadtests.load.Arrivals;
import dev.edgewise.loadtests.load.LoadTarget;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToDoubleFunction;

/** A scheduler and three worker processes, driven through {@code dask_jobs.py}. */
final class DaskCluster implements ComparedScheduler {
  private final Processes processes = new Processes();

  private final PrintWriter jobs;
  private final ToDoubleFunction<Arrivals.Arrival> priority;
  private final Map<String, CompletableFuture<String>> open = new ConcurrentHashMap<>();
  private final AtomicLong lastNumber = new AtomicLong();

  DaskCluster(int slots, ToDoubleFunction<Arrivals.Arrival> priority) throws IOException {
    this.priority = priority;
    Process driver =
        processes.start(
            "python3",
            "benchmarks/dask_jobs.py",
            String.valueOf(NODES),
            String.valueOf(slots),
            processes.directory().toString());
    BufferedReader results = driver.inputReader(UTF_8);
    Processes.awaitLine(results, "ready");
    jobs = new PrintWriter(driver.outputWriter(UTF_8), true);
    Processes.follow(results.lines(), this::ended, "dask-results");
  }

  private void ended(String line) {
    CompletableFuture<String> job =
        requireNonNull(open.remove(line.substring(0, line.indexOf(' '))));
    if (line.endsWith(" finished")) {
      job.complete(line);
    } else {
      job.completeExceptionally(new IOException("the task failed"));
    }
  }

  @Override
  public LoadTarget target(Work work) {
    return (index, job) -> {
      String number = String.valueOf(lastNumber.incrementAndGet());
      CompletableFuture<String> result = new CompletableFuture<>();
      open.put(number, result);
      jobs.println(
          number + " " + work + " " + job.workMicros() + " " + priority.applyAsDouble(job));
      return result;
    };
  }

  @Override
  public void close() {
    processes.close();
  }
}
