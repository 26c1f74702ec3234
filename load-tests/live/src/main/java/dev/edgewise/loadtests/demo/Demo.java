package dev.edgewise.loadtests.demo;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.api.JobSpec;
import dev.edgewise.loadtests.fleet.ClientVertx;
import dev.edgewise.loadtests.fleet.LocalFleet;
import dev.edgewise.loadtests.jobs.CostBounds;
import dev.edgewise.tables.input.Progress;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Starts two sites, cuts one off for a while, plays one plan under each policy, and stops them.
 *
 * @param launcher the path of {@code bin/edgewise}
 * @param stages hears what the demo is about to do
 */
public record Demo(Path launcher, DemoPlan plan, List<Policy> policies, Consumer<String> stages) {
  public Demo {
    policies = policies.stream().distinct().toList();
  }

  /** Hears the result while the fleet is still up, with its page's address and token. */
  public interface Listener {
    void show(DemoResult result, String page) throws IOException;
  }

  /** With a listener, it then keeps the fleet under load until this JVM is told to stop. */
  public DemoResult run(Progress progress, @Nullable Listener listener)
      throws IOException, InterruptedException, ExecutionException {
    // Searched before the nodes start, so as not to compete with them. The exact optimum is left
    // out: the model's times are shorter than live ones, so it would only be a bound too.
    CostBounds bound = new CostBounds(CostBounds.of(plan.instance(), progress).lowerBound(), null);
    try (LocalFleet fleet = new LocalFleet(launcher)) {
      try {
        return playAll(fleet, bound, listener);
      } catch (IOException | ExecutionException | RuntimeException e) {
        if (fleet.isClosed()) {
          throw new IllegalStateException("the demo was interrupted", e);
        }
        throw e;
      }
    }
  }

  private DemoResult playAll(LocalFleet processes, CostBounds bound, @Nullable Listener listener)
      throws IOException, InterruptedException, ExecutionException {
    stages.accept("Starting " + DemoSite.NODES.size() + " node processes in two sites on loopback");
    Vertx vertx = ClientVertx.create();
    try {
      SteadyLoad load = listener == null ? null : new SteadyLoad(vertx);
      LiveFleet fleet =
          new LiveFleet(processes, vertx, load == null ? "commands: false\n" : load.settings());
      Outage outage = Outage.stage(fleet, stages);
      List<LiveRun.Sample> burst = CloudBurst.burst(fleet, stages);
      // Otherwise the first policy would pay for compiling the code that crosses sites.
      stages.accept("Warming up");
      LiveRun.play("warm", DemoPlan.warmUp(), fleet.homes(), JobSpec.Stay.EDGE);
      if (!plan.estimates()) {
        // Nor should it alone meet nodes that have never had to learn a size.
        LiveRun.play("rehearsal", DemoPlan.rehearsal(), fleet.homes(), JobSpec.Stay.EDGE);
      }
      Map<Policy, List<LiveRun.Sample>> samples = new LinkedHashMap<>();
      for (Policy policy : policies) {
        fleet.switchTo(policy);
        stages.accept(
            "Running %d jobs under %s; they arrive over %d s"
                .formatted(
                    plan.arrivals().size(), policy.label(), (plan.lastReleaseMs() + 999) / 1000));
        samples.put(policy, LiveRun.play(policy.label(), plan, fleet.homes(), JobSpec.Stay.EDGE));
      }
      DemoResult result =
          DemoResult.of(plan, samples, bound, outage, CloudBurst.settle(fleet, burst));
      if (listener != null && load != null) {
        fleet.switchTo(Policy.ONDISC_PLUS);
        listener.show(result, fleet.coordinator().url() + "/#token=" + processes.token());
        load.keepUp(fleet.homes(), processes::isClosed);
      }
      return result;
    } finally {
      vertx.close().await();
    }
  }
}
