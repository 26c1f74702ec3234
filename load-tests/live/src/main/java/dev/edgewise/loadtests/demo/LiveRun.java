package dev.edgewise.loadtests.demo;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.loadtests.load.LoadDriver;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Plays a plan against live nodes, in an open loop. A response time runs from the job's planned
 * release until its result is back at the client, so a late send counts against the system.
 */
final class LiveRun {
  private static final long NANOS_PER_MS = 1_000_000;
  private static final long SPARE_MS = 60_000;

  /** How one job fared; the time is rounded up. */
  record Sample(long responseMs, String node, int preemptions) {}

  private LiveRun() {}

  /**
   * Returns a sample for each job, in the plan's order, and fails unless all succeeded.
   *
   * @param name starts the jobs' ids, and must differ between runs on one fleet
   */
  static List<Sample> play(
      String name, DemoPlan plan, List<EdgewiseClient> homes, JobSpec.@Nullable Stay stay)
      throws InterruptedException, ExecutionException {
    List<Future<Sample>> samples = new ArrayList<>();
    CompletableFuture<List<Sample>> all = new CompletableFuture<>();
    long origin = System.nanoTime();
    for (DemoPlan.Arrival arrival : plan.arrivals()) {
      JobSpec spec =
          spec(name, arrival, plan.estimates()).id(name + "-" + samples.size()).stay(stay).build();
      EdgewiseClient home = homes.get(arrival.home());
      long release = origin + arrival.releaseMs() * NANOS_PER_MS;
      LoadDriver.sleepUntil(release);
      if (all.isDone()) {
        return all.get(); // Throws the failure of an earlier job.
      }
      samples.add(
          home.submit(spec)
              .compose(accepted -> home.awaitFinal(accepted.id()))
              .map(ended -> sample(ended, System.nanoTime() - release))
              .onFailure(all::completeExceptionally));
    }
    Future.all(samples).onSuccess(done -> all.complete(done.list()));
    try {
      return all.get(longestDrainMs(plan), MILLISECONDS);
    } catch (TimeoutException e) {
      long open = samples.stream().filter(sample -> !sample.isComplete()).count();
      throw new IllegalStateException(open + " jobs of the run '" + name + "' never ended", e);
    }
  }

  private static JobSpec.Builder spec(String run, DemoPlan.Arrival arrival, boolean estimate) {
    JobSpec.Builder job =
        JobSpec.handler("edgewise.timed-work")
            .payload(Map.of("work", arrival.workMs() + "ms"))
            .weight(arrival.weight());
    // Each run has kinds of its own, or a later policy would have seen these very jobs.
    return estimate
        ? job.estimate(Duration.ofMillis(arrival.workMs()))
        : job.kind(arrival.kind() == null ? run : run + "." + arrival.kind());
  }

  private static Sample sample(Job job, long responseNanos) {
    if (job.state() != JobState.SUCCEEDED) {
      throw new IllegalStateException(
          "job " + job.id() + " " + job.state().label() + ": " + job.reason());
    }
    return new Sample(
        (responseNanos + NANOS_PER_MS - 1) / NANOS_PER_MS,
        requireNonNull(job.node()),
        job.preemptions());
  }

  // As if all the work had gone to a node of half speed.
  private static long longestDrainMs(DemoPlan plan) {
    return 2 * plan.arrivals().stream().mapToLong(DemoPlan.Arrival::workMs).sum() + SPARE_MS;
  }
}
