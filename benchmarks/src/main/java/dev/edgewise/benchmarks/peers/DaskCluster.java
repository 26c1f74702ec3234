package dev.edgewise.benchmarks.peers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.edgewise.loadtests.load.Arrivals;
import dev.edgewise.loadtests.load.LoadTarget;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/** A scheduler and its worker processes, driven through {@code dask_jobs.py}. */
final class DaskCluster implements ComparedScheduler {
  private final Processes processes = new Processes();

  private final PrintWriter jobs;
  private final ToDoubleFunction<Arrivals.Arrival> priority;
  private final Map<String, CompletableFuture<String>> open = new ConcurrentHashMap<>();
  private final AtomicLong lastNumber = new AtomicLong();

  DaskCluster(int workers, int slots, ToDoubleFunction<Arrivals.Arrival> priority)
      throws IOException {
    this.priority = priority;
    List<String> command =
        new ArrayList<>(
            List.of(
                "python3",
                "benchmarks/dask_jobs.py",
                String.valueOf(workers),
                String.valueOf(slots),
                processes.directory().toString(),
                Computation.STEPS_VARIABLE));
    command.addAll(Computation.COMMAND);
    Process driver = processes.start(command.toArray(String[]::new));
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
    return target(work.name(), Arrivals.Arrival::workMicros);
  }

  LoadTarget target(Computation work) {
    return target("COMPUTE", job -> work.steps(job.workMicros()));
  }

  private LoadTarget target(String work, ToLongFunction<Arrivals.Arrival> size) {
    return (index, job) -> {
      String number = String.valueOf(lastNumber.incrementAndGet());
      CompletableFuture<String> result = new CompletableFuture<>();
      open.put(number, result);
      jobs.println(
          number + " " + work + " " + size.applyAsLong(job) + " " + priority.applyAsDouble(job));
      return result;
    };
  }

  @Override
  public List<ProcessHandle> processes() {
    return processes.all();
  }

  @Override
  public void close() {
    processes.close();
  }
}
