package dev.edgewise.node.server.export;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.model.Ticks;
import dev.edgewise.algorithms.ondisc.offline.CertificateChecker;
import dev.edgewise.algorithms.ondisc.offline.CostSplit;
import dev.edgewise.algorithms.ondisc.offline.PriceSearch;
import dev.edgewise.algorithms.ondisc.offline.SplitReplay;
import dev.edgewise.algorithms.ondisc.simulation.Simulation;
import dev.edgewise.algorithms.ondisc.simulation.SizeKnowledge;
import dev.edgewise.algorithms.ondisc.simulation.Speed;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What some finished jobs cost, beside a certified bound on the best schedule of them. Costs are
 * weighted milliseconds.
 *
 * @param ratio null if there are no jobs
 * @param split the cost by cause; null if there are no jobs
 * @param tenants the same for each tenant
 * @param unreachable homes that did not answer
 */
public record Ratio(
    int jobs,
    long cost,
    long lowerBound,
    @Nullable Double ratio,
    @Nullable CostSplit split,
    Map<String, CostSplit> tenants,
    List<String> unreachable) {
  /** Blocks while it searches for the bound. */
  static Ratio of(ExportedInstance observed) {
    if (observed.jobs().isEmpty()) {
      return new Ratio(0, 0, 0, null, null, Map.of(), observed.unreachable());
    }
    List<String> servers = observed.servers().stream().map(ExportedInstance.Server::id).toList();
    var model =
        new dev.edgewise.algorithms.ondisc.model.Instance(
            observed.servers().stream()
                .map(node -> new Server(node.id(), true, node.slots(), node.speed()))
                .toList(),
            observed.jobs().stream()
                .map(
                    task ->
                        new Job(
                            task.id(),
                            task.release(),
                            task.weight(),
                            ticks(servers, task.processing()),
                            ticks(servers, task.upload()),
                            ticks(servers, task.download()),
                            new Job.Description(
                                task.tenant(), task.kind(), task.cpus(), task.requested())))
                .toList());
    long bound =
        CertificateChecker.lowerBound(model, PriceSearch.certifyQuickly(model), checked -> {});
    ExportedInstance.Live live = observed.live();
    // A node knows a job's estimate if it has one, and never its size.
    Simulation.Settings asLive =
        new Simulation.Settings(
            Policy.named(live.policy()), Speed.ONE, live.fairness(), SizeKnowledge.REQUESTED);
    Map<String, CostSplit> tenants = SplitReplay.run(model, asLive).explain(live.costByTenant());
    return new Ratio(
        model.jobs().size(),
        observed.observedCost(),
        bound,
        bound > 0 ? (double) observed.observedCost() / (double) bound : null,
        CostSplit.sum(tenants.values()),
        tenants,
        observed.unreachable());
  }

  private static Ticks ticks(List<String> servers, Map<String, Long> byServer) {
    return Ticks.of(servers.size(), server -> byServer.getOrDefault(servers.get(server), 0L));
  }
}
