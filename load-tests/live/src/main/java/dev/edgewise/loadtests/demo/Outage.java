package dev.edgewise.loadtests.demo;

import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.loadtests.fleet.NodeProcess;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * What happened when the link between the two sites was cut, and mended.
 *
 * @param cutMs how long it was cut
 * @param jobsFinished how many jobs each site accepted and finished meanwhile
 * @param reconnectMs from mending it until every node saw every other
 * @param crossingAttempts how often the job was started that was at the other site during the cut
 */
public record Outage(
    long cutMs, Map<String, Long> jobsFinished, long reconnectMs, int crossingAttempts) {
  private static final Duration CROSSING_WORK = Duration.ofSeconds(1);

  /** The jobs that it runs also serve to warm the nodes. */
  static Outage stage(LiveFleet fleet, Consumer<String> stages)
      throws IOException, InterruptedException, ExecutionException {
    EdgewiseClient sender = fleet.homes().get(DemoSite.NODES.indexOf(DemoSite.COORDINATOR));
    NodeProcess coordinator = fleet.coordinator();
    String crossing =
        sender
            .submit(
                JobSpec.handler("edgewise.timed-work")
                    .payload(Map.of("work", CROSSING_WORK))
                    .require("site", DemoSite.FAR_SITE)
                    .retries(1)
                    .build())
            .await()
            .id();
    coordinator.await(
        "start a job at the other site",
        () -> sender.get(crossing).await().state() != JobState.QUEUED);

    stages.accept("Cutting " + DemoSite.FAR_SITE + " off; both sites go on working");
    fleet.cut();
    long cutAt = System.nanoTime();
    // Until the nodes notice the cut they may send a job across it, so these stay in their site.
    List<LiveRun.Sample> samples =
        new ArrayList<>(LiveRun.play("cut", DemoPlan.warmUp(), fleet.homes(), JobSpec.Stay.SITE));
    fleet.awaitView(
        "notice the cut",
        (viewer, seen) -> viewer.site().equals(seen.site()) == (seen.state() == NodeInfo.State.UP));
    samples.addAll(LiveRun.play("alone", DemoPlan.brief(), fleet.homes(), JobSpec.Stay.EDGE));

    stages.accept("Mending the link");
    fleet.mend();
    long mendedAt = System.nanoTime();
    fleet.awaitView(
        "see the other site again", (viewer, seen) -> seen.state() == NodeInfo.State.UP);
    long reconnectedAt = System.nanoTime();
    Job crossed = sender.awaitFinal(crossing).await();
    if (crossed.state() != JobState.SUCCEEDED) {
      throw new IllegalStateException(
          "the job at the other site " + crossed.state().label() + ": " + crossed.reason());
    }
    return new Outage(
        TimeUnit.NANOSECONDS.toMillis(mendedAt - cutAt),
        samples.stream()
            .collect(
                Collectors.groupingBy(
                    sample -> DemoSite.named(sample.node()).site(),
                    TreeMap::new,
                    Collectors.counting())),
        TimeUnit.NANOSECONDS.toMillis(reconnectedAt - mendedAt),
        crossed.attempt());
  }

  void print(PrintWriter out) {
    String finished =
        jobsFinished.entrySet().stream()
            .map(site -> site.getKey() + " " + site.getValue())
            .collect(Collectors.joining(", "));
    out.printf(
        Locale.ROOT,
        "Site %s was cut off for %.1f s. Jobs accepted and finished meanwhile: %s.%n",
        DemoSite.FAR_SITE,
        cutMs / 1e3,
        finished);
    out.printf(
        Locale.ROOT,
        "It was back %.1f s after the link, with the result of a job that had been sent there (attempts: %d).%n",
        reconnectMs / 1e3,
        crossingAttempts);
  }
}
