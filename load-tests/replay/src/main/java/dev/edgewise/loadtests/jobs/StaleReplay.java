package dev.edgewise.loadtests.jobs;

import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.model.Ticks;
import dev.edgewise.algorithms.ondisc.simulation.Outcome;
import dev.edgewise.algorithms.ondisc.simulation.Speed;
import dev.edgewise.loadtests.stale.Conditions;
import dev.edgewise.loadtests.stale.DispatchRule;
import dev.edgewise.loadtests.stale.StaleFleet;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Progress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Runs several ways to dispatch on one workload, with imperfect knowledge. */
public record StaleReplay(List<DispatchRule> policies, Conditions conditions) {
  public ReplayResult run(Workload workload, CostBounds bounds, Progress progress) {
    Instance instance = oneServerPerSlot(workload.instance());
    List<PolicyResult> rows = new ArrayList<>();
    for (DispatchRule policy : policies) {
      String stage = "running " + policy.label();
      Outcome outcome =
          StaleFleet.run(
              instance,
              conditions,
              policy,
              jobs -> progress.report(stage, jobs, instance.jobs().size()));
      rows.add(PolicyResult.of(policy.label(), StaleFleet.STEPS, outcome, bounds));
    }
    String assumes =
        (workload.assumes() == null ? "" : workload.assumes() + " Also, ") + conditions.describe();
    return ReplayResult.of(
        new Workload(workload.instance(), workload.skipped(), workload.tick(), assumes, null, null),
        bounds,
        rows,
        Speed.ONE,
        0,
        null);
  }

  /** These policies bind a job to one slot, so each slot is a server and a home of its own. */
  private static Instance oneServerPerSlot(Instance instance) {
    List<Server> servers = instance.servers();
    int[] owners =
        IntStream.range(0, servers.size())
            .flatMap(
                index ->
                    IntStream.generate(() -> index)
                        .limit(servers.get(index).queue() ? servers.get(index).slots() : 1))
            .toArray();
    if (owners.length > SyntheticTopology.MAX_SERVERS + 1
        || instance.jobs().stream().anyMatch(job -> job.description().cpus() > 1)) {
      throw new BadInputException(
          "--board-delay, --noise, --slowdown and --caution take jobs of one cpu, on up to %d slots"
              .formatted(SyntheticTopology.MAX_SERVERS));
    }
    if (owners.length == servers.size()) {
      return instance;
    }
    Map<Ticks, Ticks> shared = new HashMap<>();
    UnaryOperator<Ticks> bySlot =
        byServer ->
            shared.computeIfAbsent(
                byServer, ticks -> Ticks.of(owners.length, slot -> ticks.on(owners[slot])));
    return new Instance(
        IntStream.of(owners)
            .mapToObj(servers::get)
            .map(server -> new Server(server.id(), server.queue()))
            .toList(),
        instance.jobs().stream()
            .map(
                job ->
                    new Job(
                        job.id(),
                        job.release(),
                        job.weight(),
                        bySlot.apply(job.processing()),
                        bySlot.apply(job.upload()),
                        bySlot.apply(job.download())))
            .toList());
  }
}
