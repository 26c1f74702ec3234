package dev.edgewise.loadtests.demo;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.loadtests.fleet.LocalFleet;
import dev.edgewise.loadtests.fleet.NodeProcess;
import dev.edgewise.loadtests.jobs.Yardstick;
import dev.edgewise.loadtests.trace.Progress;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;

/**
 * Starts the site, plays one plan through it under each policy in turn, and stops it.
 *
 * @param launcher the path of {@code bin/edgewise}
 * @param stages hears what the demo is about to do
 */
public record Demo(Path launcher, Plan plan, List<Policy> policies, Consumer<String> stages) {
  public Demo {
    policies = policies.stream().distinct().toList();
  }

  public DemoResult run(Progress progress)
      throws IOException, InterruptedException, ExecutionException {
    // Before the nodes start, so that the search does not take the processor from them. Never the
    // exact optimum: it would be the model's, whose times are shorter than the live ones.
    Yardstick bound = new Yardstick(Yardstick.of(plan.instance(), progress).lowerBound(), null);
    try (LocalFleet fleet = new LocalFleet(launcher)) {
      try {
        return DemoResult.of(plan, playAll(fleet), bound);
      } catch (IOException | ExecutionException | RuntimeException e) {
        if (fleet.isClosed()) {
          throw new IllegalStateException("the demo was interrupted", e);
        }
        throw e;
      }
    }
  }

  private Map<Policy, List<LiveRun.Sample>> playAll(LocalFleet fleet)
      throws IOException, InterruptedException, ExecutionException {
    stages.accept("Starting " + DemoSite.NODES.size() + " node processes on loopback");
    List<NodeProcess> nodes = fleet.start(DemoSite.members());
    // Resolving class-path files would make a temporary directory, which kill -9 would leave.
    Vertx vertx =
        Vertx.vertx(
            new VertxOptions()
                .setEventLoopPoolSize(1)
                .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));
    try {
      List<EdgewiseClient> homes = new ArrayList<>();
      for (NodeProcess node : nodes) {
        homes.add(EdgewiseClient.connect(vertx, node.url(), fleet.token()).await());
      }
      stages.accept("Warming up");
      // Cold nodes fall behind in the first round, and that would still cost the first policy.
      LiveRun.play("cold", Plan.warmUp(), homes);
      LiveRun.play("warm", Plan.warmUp(), homes);
      Map<Policy, List<LiveRun.Sample>> samples = new LinkedHashMap<>();
      for (Policy policy : policies) {
        switchTo(policy, nodes);
        stages.accept(
            "Running %d jobs under %s; they arrive over %d s"
                .formatted(
                    plan.arrivals().size(), policy.label(), (plan.lastReleaseMs() + 999) / 1000));
        samples.put(policy, LiveRun.play(policy.label(), plan, homes));
      }
      return samples;
    } finally {
      vertx.close().await();
    }
  }

  // Each policy starts from the same state: every node idle, and known to be so by the others.
  private static void switchTo(Policy policy, List<NodeProcess> nodes)
      throws IOException, InterruptedException {
    for (NodeProcess node : nodes) {
      node.await(
          "see an idle site",
          () ->
              node.admin().nodes().stream()
                  .allMatch(seen -> seen.queued() + seen.running() + seen.paused() == 0));
      node.admin().use(policy);
    }
  }
}
