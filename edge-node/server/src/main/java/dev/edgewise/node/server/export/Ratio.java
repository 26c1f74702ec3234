package dev.edgewise.node.server.export;

import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.model.Ticks;
import dev.edgewise.algorithms.ondisc.offline.CertificateChecker;
import dev.edgewise.algorithms.ondisc.offline.PriceSearch;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What some finished jobs cost, beside a certified bound on the best schedule of them. Costs are
 * weighted milliseconds.
 *
 * @param ratio null if there are no jobs
 * @param unreachable homes that did not answer
 */
public record Ratio(
    int jobs, long cost, long lowerBound, @Nullable Double ratio, List<String> unreachable) {
  /** Blocks while it searches for the bound. */
  static Ratio of(ExportedInstance observed) {
    if (observed.jobs().isEmpty()) {
      return new Ratio(0, 0, 0, null, observed.unreachable());
    }
    List<String> servers = observed.servers().stream().map(ExportedInstance.Server::id).toList();
    var model =
        new dev.edgewise.algorithms.ondisc.model.Instance(
            servers.stream().map(id -> new Server(id, true)).toList(),
            observed.jobs().stream()
                .map(
                    task ->
                        new Job(
                            task.id(),
                            task.release(),
                            task.weight(),
                            ticks(servers, task.processing()),
                            ticks(servers, task.upload()),
                            ticks(servers, task.download())))
                .toList());
    long bound =
        CertificateChecker.lowerBound(model, PriceSearch.certifyQuickly(model), checked -> {});
    return new Ratio(
        model.jobs().size(),
        observed.observedCost(),
        bound,
        bound > 0 ? (double) observed.observedCost() / (double) bound : null,
        observed.unreachable());
  }

  private static Ticks ticks(List<String> servers, Map<String, Long> byServer) {
    return Ticks.of(servers.size(), server -> byServer.getOrDefault(servers.get(server), 0L));
  }
}
