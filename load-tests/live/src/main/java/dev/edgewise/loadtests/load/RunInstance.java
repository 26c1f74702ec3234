package dev.edgewise.loadtests.load;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.model.Ticks;
import dev.edgewise.algorithms.ondisc.offline.SplitReplay;
import dev.edgewise.algorithms.ondisc.simulation.Simulation;
import dev.edgewise.algorithms.ondisc.simulation.SizeKnowledge;
import dev.edgewise.algorithms.ondisc.simulation.Speed;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.loadtests.jobs.CostBounds;
import dev.edgewise.loadtests.jobs.RatioSplit;
import dev.edgewise.tables.input.Progress;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run as an instance, in microseconds, so that it can be bounded. A job takes its measured run
 * time on its node, and that scaled by speed on the others. Delays count as free, which only lowers
 * the bound.
 */
public final class RunInstance implements LoadDriver.Listener {
  private static final int MAX_JOBS = 20_000;
  private static final long MAX_PAIRS = 400_000;
  private static final double LIVE_FAIRNESS = 0.05;

  /**
   * The run's cost beside what was possible.
   *
   * @param overReplay its cost over that of a replay of the same jobs with no overhead, under the
   *     nodes' policy and with the same estimates
   * @param split in weighted microseconds
   */
  public record Ratio(
      double lowerBoundSeconds, double atMost, double overReplay, RatioSplit split) {}

  private final List<NodeInfo> nodes;
  private final List<Job> jobs = new ArrayList<>();
  private final Map<String, Double> speeds;
  private final Map<String, Long> costByTenant = new HashMap<>();
  private @Nullable String obstacle;

  public RunInstance(List<NodeInfo> all, boolean commands) {
    nodes =
        all.stream().filter(node -> node.slots() > 0 && (!commands || node.commands())).toList();
    speeds = nodes.stream().collect(Collectors.toMap(NodeInfo::name, NodeInfo::speed));
  }

  @Override
  public void ended(
      Arrivals.Arrival arrival, long dueNanos, long responseNanos, @Nullable Object result) {
    dev.edgewise.api.Job job = (dev.edgewise.api.Job) requireNonNull(result);
    Double speed = speeds.get(job.node());
    if (speed == null || job.runTime() == null || job.tier() != null) {
      obstacle = "some jobs ran on nodes that joined later, or in a cloud";
    } else if (jobs.size() >= Math.min(MAX_JOBS, MAX_PAIRS / nodes.size())) {
      obstacle = "the bound takes " + jobs.size() + " jobs at most";
    } else {
      double work = Durations.toMicros(job.runTime()) * speed;
      Ticks none = Ticks.zero(nodes.size());
      Duration estimate = job.spec().estimate();
      Job.Description said =
          new Job.Description(
              job.tenant(),
              requireNonNullElse(job.spec().kind(), ""),
              job.spec().slotsEach(),
              estimate == null ? 0 : Durations.toMicros(estimate));
      costByTenant.merge(
          job.tenant(), arrival.weight() * ((responseNanos + 999) / 1_000), Long::sum);
      jobs.add(
          new Job(
              job.home() + "/" + job.id(),
              dueNanos / 1_000,
              arrival.weight(),
              Ticks.of(nodes.size(), node -> Math.max(1, (long) (work / nodes.get(node).speed()))),
              none,
              none,
              said));
    }
  }

  /** Says why there is no ratio, if so. */
  public Optional<String> obstacle(Measurement run) {
    return run.failed() > 0 || jobs.isEmpty()
        ? Optional.of("not every job succeeded")
        : Optional.ofNullable(obstacle);
  }

  public Ratio ratio(Measurement run, Progress progress) {
    Instance instance =
        new Instance(
            nodes.stream()
                .map(node -> new Server(node.name(), true, node.slots(), node.speed()))
                .toList(),
            jobs);
    long bound = requireNonNull(CostBounds.of(instance, progress).lowerBound());
    SplitReplay replay =
        SplitReplay.run(
            instance,
            new Simulation.Settings(policy(), Speed.ONE, LIVE_FAIRNESS, SizeKnowledge.REQUESTED));
    double boundSeconds = (double) bound / 1e6;
    return new Ratio(
        boundSeconds,
        run.cost() / boundSeconds,
        run.cost() / ((double) replay.outcome().cost() / 1e6),
        RatioSplit.of(
            replay.explain(costByTenant), BigDecimal::valueOf, new CostBounds(bound, null)));
  }

  /** Nodes may differ, and a replay has one policy. */
  private Policy policy() {
    List<String> running = nodes.stream().map(NodeInfo::policy).toList();
    return Stream.of(Policy.values())
        .max(Comparator.comparingInt(policy -> Collections.frequency(running, policy.label())))
        .orElseThrow();
  }
}
