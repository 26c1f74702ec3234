package dev.edgewise.loadtests.demo;

import dev.edgewise.api.internal.Spend;
import dev.edgewise.loadtests.fleet.NodeProcess;
import java.io.IOException;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;

/**
 * What happened when a burst met a cloud tier.
 *
 * @param lastResponseMs the burst's longest response time
 * @param edgeAloneMs how long the edge's slots would need for its work
 * @param cost the bill, once the machine was released
 */
public record CloudBurst(
    int jobs, long inTheCloud, long lastResponseMs, long edgeAloneMs, BigDecimal cost) {
  static final String SETTINGS =
      """
      cloud:
        exchangeRate: 10m
        budget: 1
        tiers:
        - name: regional
          cap: 1
          lease: 20s
          up: [edgewise-local-cloud, up]
          down: [edgewise-local-cloud, down]
          machines: [{name: large, price: 3.60, startup: 3s, slots: 16, speed: 2}]
      """;

  private static final int JOBS = 40;
  private static final long WORK_MS = 1_000;

  static List<LiveRun.Sample> burst(LiveFleet fleet, Consumer<String> stages)
      throws InterruptedException, ExecutionException {
    stages.accept("Submitting a burst of " + JOBS + " jobs that may spill to a cloud tier");
    return LiveRun.play("burst", DemoPlan.burst(JOBS, WORK_MS), fleet.homes(), null);
  }

  /** Waits until the idle machine has been released. */
  static CloudBurst settle(LiveFleet fleet, List<LiveRun.Sample> burst)
      throws IOException, InterruptedException {
    NodeProcess coordinator = fleet.coordinator();
    coordinator.await("release its cloud machine", () -> spend(coordinator).machines().isEmpty());
    return new CloudBurst(
        JOBS,
        burst.stream().filter(sample -> !DemoSite.has(sample.node())).count(),
        burst.stream().mapToLong(LiveRun.Sample::responseMs).max().orElseThrow(),
        Math.round(JOBS * WORK_MS / DemoSite.capacity()),
        spend(coordinator).total());
  }

  void print(PrintWriter out) {
    out.printf(
        Locale.ROOT,
        "Of a burst of %d jobs, %d spilled to a cloud tier. All were done in %.1f s; the edge alone needs %.1f s.%n",
        jobs,
        inTheCloud,
        lastResponseMs / 1e3,
        edgeAloneMs / 1e3);
    out.printf(
        Locale.ROOT,
        "The machine was released once it had been idle. The bill is %.4f, at 3.60 an hour.%n",
        cost);
  }

  private static Spend spend(NodeProcess coordinator) {
    return coordinator.api().read("/v1/spend?days=2", Spend.class);
  }
}
