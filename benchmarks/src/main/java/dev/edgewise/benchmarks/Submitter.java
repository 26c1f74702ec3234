package dev.edgewise.benchmarks;

import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.loadtests.fleet.ClientVertx;
import dev.edgewise.loadtests.fleet.NodeProcess;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** One token's connection to a node. A job that does not succeed fails the benchmark. */
public final class Submitter implements AutoCloseable {
  private static final int WARM_UP_JOBS = 100;

  private final Vertx vertx = ClientVertx.create();
  private final EdgewiseClient client;

  public Submitter(NodeProcess home, String token) {
    try {
      client = EdgewiseClient.connect(vertx, home.url(), token).await();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  public CompletableFuture<Job> run(JobSpec job) {
    return client.run(job).map(Submitter::succeeded).toCompletionStage().toCompletableFuture();
  }

  /** Each job is accepted before the next is sent. */
  List<Job> submitInOrder(Stream<JobSpec> jobs) {
    return jobs.map(job -> client.submit(job).await()).toList();
  }

  List<Job> awaitAll(List<Job> jobs) {
    return jobs.stream().map(job -> succeeded(client.awaitFinal(job.id()).await())).toList();
  }

  void cancelAll(List<Job> jobs) {
    jobs.forEach(job -> client.cancel(job.id()).await());
  }

  /** Nodes learn of jobs with estimates apart, so this teaches nothing of those without. */
  void warmUp() {
    JobSpec job = JobSpec.command("/bin/true").estimate(Duration.ofMillis(10)).build();
    Future.all(
            Stream.generate(() -> client.run(job).map(Submitter::succeeded))
                .limit(WARM_UP_JOBS)
                .toList())
        .await();
  }

  private static Job succeeded(Job job) {
    if (job.state() != JobState.SUCCEEDED) {
      throw new IllegalStateException(
          "a job ended as %s: %s".formatted(job.state().label(), job.reason()));
    }
    return job;
  }

  @Override
  public void close() {
    vertx.close().await();
  }
}
