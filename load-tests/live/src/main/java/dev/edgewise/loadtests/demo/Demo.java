package dev.edgewise.loadtests.demo;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.api.JobSpec;
import dev.edgewise.loadtests.fleet.ClientVertx;
import dev.edgewise.loadtests.fleet.LocalFleet;
import dev.edgewise.loadtests.jobs.Yardstick;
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
public record Demo(Path launcher, Plan plan, List<Policy> policies, Consumer<String> stages) {
  public Demo {
    policies = policies.stream().distinct().toList();
  }

  /** Hears the result while the fleet is still up, with its page's address and token. */
  public interface Audience {
    void show(DemoResult result, String page) throws IOException;
  }

  /** With an audience, it then keeps the fleet under load until this JVM is told to stop. */
  public DemoResult run(Progress progress, @Nullable Audience audience)
      throws IOException, InterruptedException, ExecutionException {
    // Before the nodes start, so that the search does not take the processor from them. Never the
    // exact optimum: it would be the model's, whose times are shorter than the live ones.
    Yardstick bound = new Yardstick(Yardstick.of(plan.instance(), progress).lowerBound(), null);
    try (LocalFleet fleet = new LocalFleet(launcher)) {
      try {
        return playAll(fleet, bound, audience);
      } catch (IOException | ExecutionException | RuntimeException e) {
        if (fleet.isClosed()) {
          throw new IllegalStateException("the demo was interrupted", e);
        }
        throw e;
      }
    }
  }

  private DemoResult playAll(LocalFleet processes, Yardstick bound, @Nullable Audience audience)
      throws IOException, InterruptedException, ExecutionException {
    stages.accept("Starting " + DemoSite.NODES.size() + " node processes in two sites on loopback");
    Vertx vertx = ClientVertx.create();
    try {
      SteadyLoad load = audience == null ? null : new SteadyLoad(vertx);
      LiveFleet fleet =
          new LiveFleet(processes, vertx, load == null ? "commands: false\n" : load.settings());
      Outage outage = Outage.stage(fleet, stages);
      List<LiveRun.Sample> burst = Spill.burst(fleet, stages);
      // Cold code between the sites would still cost the first policy.
      stages.accept("Warming up");
      LiveRun.play("warm", Plan.warmUp(), fleet.homes(), JobSpec.Stay.EDGE);
      Map<Policy, List<LiveRun.Sample>> samples = new LinkedHashMap<>();
      for (Policy policy : policies) {
        fleet.switchTo(policy);
        stages.accept(
            "Running %d jobs under %s; they arrive over %d s"
                .formatted(
                    plan.arrivals().size(), policy.label(), (plan.lastReleaseMs() + 999) / 1000));
        samples.put(policy, LiveRun.play(policy.label(), plan, fleet.homes(), JobSpec.Stay.EDGE));
      }
      DemoResult result = DemoResult.of(plan, samples, bound, outage, Spill.settle(fleet, burst));
      if (audience != null && load != null) {
        fleet.switchTo(Policy.ONDISC);
        audience.show(result, fleet.coordinator().url() + "/#token=" + processes.token());
        load.keepUp(fleet.homes(), processes::isClosed);
      }
      return result;
    } finally {
      vertx.close().await();
    }
  }
}
