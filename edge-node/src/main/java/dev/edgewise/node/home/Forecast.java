package dev.edgewise.node.home;

import dev.edgewise.api.JobSpec;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.protocol.JobKind;
import dev.edgewise.node.protocol.RunBasis;
import dev.edgewise.node.protocol.Server;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How long one job would run on each node, in microseconds. */
final class Forecast {
  private final RunBasis basis;
  private final List<Server> servers;
  private final Map<String, Optional<Outlook>> fleetMeans = new HashMap<>();

  Forecast(JobSpec job, List<Server> servers) {
    this.basis = RunBasis.of(job, JobKind.of(job));
    this.servers = servers;
  }

  /** Prefers the node's own experience, then the other nodes', then the estimate or a guess. */
  Outlook on(Server server) {
    double slowness = 1 / server.profile().speed();
    for (String key : basis.keys()) {
      Optional<Outlook> own = basis.runTime(server.learned(key));
      if (own.isPresent()) {
        return own.get();
      }
      Optional<Outlook> others = fleetMeans.computeIfAbsent(key, this::meanAtSpeedOne);
      if (others.isPresent()) {
        return others.get().times(slowness);
      }
    }
    return Outlook.assumed(basis.guessMicros() * slowness);
  }

  private Optional<Outlook> meanAtSpeedOne(String key) {
    List<Outlook> known = new ArrayList<>();
    for (Server server : servers) {
      basis
          .runTime(server.learned(key))
          .ifPresent(runTime -> known.add(runTime.times(server.profile().speed())));
    }
    return Outlook.average(known);
  }
}
