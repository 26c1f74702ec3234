package dev.edgewise.node.home;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Durations;
import dev.edgewise.node.protocol.JobKind;
import dev.edgewise.node.protocol.Server;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalLong;

/** How long one job would run on each node. */
final class Forecast {
  /** For a kind that no node has run. Overruns raise it, and the first run replaces it. */
  private static final long UNKNOWN_MICROS = 1_000_000;

  private final JobSpec job;
  private final JobKind kind;
  private final List<Server> servers;
  private final Map<String, OptionalDouble> fleetMeans = new HashMap<>();

  Forecast(JobSpec job, List<Server> servers) {
    this.job = job;
    this.kind = JobKind.of(job);
    this.servers = servers;
  }

  /** Prefers the owner's estimate, then the node's own experience, then the other nodes'. */
  long microsOn(Server server) {
    if (job.estimate() != null) {
      return scaled((double) Durations.toMicros(job.estimate()), server);
    }
    for (String key : List.of(kind.narrow(), kind.broad())) {
      OptionalLong own = server.learnedMicros(key);
      if (own.isPresent()) {
        return own.getAsLong();
      }
      OptionalDouble others = fleetMeans.computeIfAbsent(key, this::meanAtSpeedOne);
      if (others.isPresent()) {
        return scaled(others.getAsDouble(), server);
      }
    }
    return scaled(UNKNOWN_MICROS, server);
  }

  private OptionalDouble meanAtSpeedOne(String key) {
    return servers.stream()
        .flatMapToDouble(
            server ->
                server.learnedMicros(key).stream()
                    .mapToDouble(micros -> (double) micros * server.profile().speed()))
        .average();
  }

  private static long scaled(double microsAtSpeedOne, Server server) {
    return Math.max(1, Math.round(microsAtSpeedOne / server.profile().speed()));
  }
}
