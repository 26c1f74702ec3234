package dev.edgewise.cli.verbs;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.JobOrder;
import dev.edgewise.api.internal.NodeApi;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Sends a file's jobs over several connections at once, which lets the node commit them in groups.
 * A job that is refused for its own sake does not hold up the rest; any other failure does.
 */
final class BulkSubmit {
  private static final int PROGRESS_EVERY = 10_000;
  private static final CountDownLatch NOT_IN_THE_FILE = new CountDownLatch(0);

  /**
   * What became of the file, in its order.
   *
   * @param failed jobs that were refused, or whose request got no answer
   * @param unsent how many jobs were never tried
   */
  record Report(List<Job> items, List<Failure> failed, int unsent) {}

  /** A job that is not known to be accepted; the status is HTTP's. */
  record Failure(int line, String id, int status, String detail) {}

  private interface Step {
    void take(int index) throws InterruptedException;
  }

  private final NodeApi api;
  private final Terminal terminal;
  private final List<JobFile.Line> lines;
  private final SortedMap<Integer, Job> accepted = new ConcurrentSkipListMap<>();
  private final SortedMap<Integer, Failure> failed = new ConcurrentSkipListMap<>();
  private volatile @Nullable EdgewiseException fatal;

  /** By id, for each line that another waits for: it opens once that line has had its answer. */
  private final Map<String, CountDownLatch> answered = new HashMap<>();

  private final Map<String, JobSpec> arrays = new HashMap<>();

  /** Each line must come after those that it waits for. */
  BulkSubmit(NodeApi api, Terminal terminal, List<JobFile.Line> lines) {
    this.api = api;
    this.terminal = terminal;
    this.lines = lines;
    lines.stream()
        .filter(line -> line.job().hasTasks())
        .forEach(line -> arrays.put(line.id(), line.job()));
    Set<String> needed =
        lines.stream()
            .flatMap(line -> line.job().prerequisites().stream())
            .map(id -> JobOrder.ownerOf(id, arrays))
            .collect(Collectors.toSet());
    lines.stream()
        .map(JobFile.Line::id)
        .filter(needed::contains)
        .forEach(id -> answered.put(id, new CountDownLatch(1)));
  }

  void send() throws InterruptedException {
    forEachLine("sent", this::send);
  }

  /** Waits until every accepted job is final, unless the node fails first. */
  void awaitAll() throws InterruptedException {
    forEachLine(
        "waited for",
        index -> {
          int number = lines.get(index).number();
          Job job = accepted.get(number);
          if (job != null) {
            accepted.put(number, api.awaitFinal(job));
          }
        });
  }

  Report report() {
    return new Report(
        List.copyOf(accepted.values()),
        List.copyOf(failed.values()),
        lines.size() - accepted.size() - failed.size());
  }

  /** Returns the failure that cut the work short, if one did. */
  @Nullable EdgewiseException fatal() {
    return fatal;
  }

  private void send(int index) throws InterruptedException {
    JobFile.Line line = lines.get(index);
    try {
      for (String id : line.job().prerequisites()) {
        answered.getOrDefault(JobOrder.ownerOf(id, arrays), NOT_IN_THE_FILE).await();
      }
      accepted.put(line.number(), api.submit(line.job(), terminal::note));
    } catch (EdgewiseException e) {
      failed.put(line.number(), new Failure(line.number(), line.id(), e.status(), e.getMessage()));
      if (!isAboutTheJob(e.status())) {
        throw e;
      }
    } finally {
      answered.getOrDefault(line.id(), NOT_IN_THE_FILE).countDown();
    }
  }

  static boolean isAboutTheJob(int status) {
    return status == 400 || status == 409 || status == 413;
  }

  private void forEachLine(String done, Step step) throws InterruptedException {
    AtomicInteger next = new AtomicInteger();
    Callable<Boolean> worker =
        () -> {
          while (fatal == null) {
            int index = next.getAndIncrement();
            if (index >= lines.size()) {
              break;
            }
            try {
              step.take(index);
            } catch (EdgewiseException e) {
              fatal = e;
            }
            if (index > 0 && index % PROGRESS_EVERY == 0) {
              terminal.note(done + " " + index + " of " + lines.size() + " jobs");
            }
          }
          return true;
        };
    int width = Math.min(lines.size(), NodeApi.MAX_CONNECTIONS);
    ExecutorService threads = Executors.newFixedThreadPool(width);
    try {
      for (Future<Boolean> finished : threads.invokeAll(Collections.nCopies(width, worker))) {
        finished.get();
      }
    } catch (ExecutionException e) {
      throw new IllegalStateException(e.getMessage(), e);
    } finally {
      threads.shutdownNow();
    }
  }
}
