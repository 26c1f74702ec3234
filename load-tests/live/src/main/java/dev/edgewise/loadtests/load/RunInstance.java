package dev.edgewise.loadtests.load;

import static java.util.Objects.requireNonNull;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.model.Ticks;
import dev.edgewise.algorithms.ondisc.simulation.Simulation;
import dev.edgewise.algorithms.ondisc.simulation.Speed;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.loadtests.jobs.CostBounds;
import dev.edgewise.tables.input.Progress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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
   * @param overReplay its cost over that of OnDisc replaying the same jobs with no overhead
   */
  public record Ratio(double lowerBoundSeconds, double atMost, double overReplay) {}

  private final List<NodeInfo> slots;
  private final Map<String, Double> speeds;
  private final List<Job> jobs = new ArrayList<>();
  private @Nullable String obstacle;

  public RunInstance(List<NodeInfo> nodes, boolean commands) {
    slots =
        nodes.stream()
            .filter(node -> !commands || node.commands())
            .flatMap(node -> Collections.nCopies(node.slots(), node).stream())
            .toList();
    speeds =
        slots.stream()
            .collect(Collectors.toMap(NodeInfo::name, NodeInfo::speed, (first, same) -> first));
  }

  @Override
  public void ended(
      Arrivals.Arrival arrival, long dueNanos, long responseNanos, @Nullable Object result) {
    dev.edgewise.api.Job job = (dev.edgewise.api.Job) requireNonNull(result);
    Double speed = speeds.get(job.node());
    if (speed == null || job.runTime() == null || job.tier() != null) {
      obstacle = "some jobs ran on nodes that joined later, or in a cloud";
    } else if (jobs.size() >= Math.min(MAX_JOBS, MAX_PAIRS / slots.size())) {
      obstacle = "the bound takes " + jobs.size() + " jobs at most";
    } else {
      double work = Durations.toMicros(job.runTime()) * speed;
      Ticks none = Ticks.zero(slots.size());
      jobs.add(
          new Job(
              job.home() + "/" + job.id(),
              dueNanos / 1_000,
              arrival.weight(),
              Ticks.of(slots.size(), slot -> Math.max(1, (long) (work / slots.get(slot).speed()))),
              none,
              none));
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
            IntStream.range(0, slots.size())
                .mapToObj(slot -> new Server(slots.get(slot).name() + "/" + slot, true))
                .toList(),
            jobs.stream().sorted(Comparator.comparingLong(Job::release)).toList());
    double bound = requireNonNull(CostBounds.of(instance, progress).lowerBound()) / 1e6;
    double replayed =
        Simulation.run(instance, new Simulation.Settings(Policy.ONDISC, Speed.ONE, LIVE_FAIRNESS))
                .cost()
            / 1e6;
    return new Ratio(bound, run.cost() / bound, run.cost() / replayed);
  }
}
