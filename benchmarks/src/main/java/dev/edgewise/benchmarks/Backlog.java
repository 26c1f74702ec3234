package dev.edgewise.benchmarks;

import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.loadtests.fleet.LocalFleet;
import dev.edgewise.loadtests.fleet.NodeProcess;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/** What a submission takes with 1,000 and with 100,000 jobs queued, in a 256 MB heap. */
public final class Backlog {
  private static final int SHORT_QUEUE = 1_000;
  private static final int MAX_WARM_UP_JOBS = 60_000;
  private static final int TIMED_JOBS = 3_000;
  private static final int AT_ONCE = 200;

  private final EdgewiseClient client;
  private final SplittableRandom random = new SplittableRandom(1);

  private Backlog(EdgewiseClient client) {
    this.client = client;
  }

  public static void main(String[] words) throws IOException, InterruptedException {
    int jobs = new Arguments("Backlog [JOBS]", List.of(words)).count(0, 100_000);
    Vertx vertx = Vertx.vertx();
    try (LocalFleet fleet = Product.fleet()) {
      NodeProcess node = fleet.start(List.of(new LocalFleet.Member("alone", "slots: 2"))).get(0);
      Backlog backlog =
          new Backlog(EdgewiseClient.connect(vertx, node.url(), fleet.token()).await());
      backlog.queue(SHORT_QUEUE);
      // Warmed up on the same path, or the short queue would be the slower for being first.
      for (int done = 0; done < Math.min(jobs, MAX_WARM_UP_JOBS); done += AT_ONCE) {
        Future.all(
                Stream.generate(
                        () -> backlog.submit().compose(job -> backlog.client.cancel(job.id())))
                    .limit(AT_ONCE)
                    .toList())
            .await();
      }
      backlog.medianMillis();
      double shallow = backlog.medianMillis();
      int shallowQueue = queued(node);
      backlog.queue(jobs - SHORT_QUEUE);
      double deep = backlog.medianMillis();
      System.out.printf(
          Locale.ROOT,
          "%s, submit p50: %.3f ms behind %,d jobs, %.3f ms behind %,d; ratio %.2f%n",
          Product.policy(node),
          shallow,
          shallowQueue,
          deep,
          queued(node),
          deep / shallow);
    } finally {
      vertx.close().await();
    }
  }

  private static int queued(NodeProcess node) {
    return node.api().nodes().items().get(0).queued();
  }

  private void queue(int jobs) {
    for (int done = 0; done < jobs; done += AT_ONCE) {
      Future.all(Stream.generate(this::submit).limit(AT_ONCE).toList()).await();
    }
  }

  /** Each job is cancelled again, so that the queue keeps its length. */
  private double medianMillis() {
    DescriptiveStatistics millis = new DescriptiveStatistics();
    for (int job = 0; job < TIMED_JOBS; job++) {
      long start = System.nanoTime();
      String id = submit().await().id();
      millis.addValue((System.nanoTime() - start) / 1e6);
      client.cancel(id).await();
    }
    return millis.getPercentile(50);
  }

  private Future<Job> submit() {
    Duration work = Duration.ofMinutes(random.nextInt(60, 6_000));
    return client.submit(
        JobSpec.handler("edgewise.timed-work")
            .payload(Map.of("work", work))
            .estimate(work)
            .weight(random.nextInt(1, 11))
            .build());
  }
}
