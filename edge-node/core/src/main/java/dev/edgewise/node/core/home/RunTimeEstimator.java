package dev.edgewise.node.core.home;

import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.core.learning.RunTimeBasis;
import dev.edgewise.node.core.peers.NodeView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How long one job would run on each node, in microseconds. */
final class RunTimeEstimator {
  private static final long BRIEF_MICROS = 1_000_000;
  private static final int RUNS_THAT_SHOW_A_SPREAD = 3;
  private static final int RUN_TIMES_BETWEEN_TRIES = 100;

  private final RunTimeBasis basis;
  private final List<NodeView> servers;
  private final Map<String, Optional<Outlook>> fleetMeans = new HashMap<>();

  RunTimeEstimator(RunTimeBasis basis, List<NodeView> servers) {
    this.basis = basis;
    this.servers = servers;
  }

  /** Prefers the node's own experience, then the other nodes', then the estimate or a guess. */
  Outlook on(NodeView server) {
    double slowness = 1 / server.profile().speed();
    for (String key : basis.keys()) {
      Optional<Outlook> own = basis.runTime(server.learned(key));
      if (own.isPresent()) {
        return deservesAnotherTry(own.get()) ? optimistic(own.get(), key, slowness) : own.get();
      }
      Optional<Outlook> others = fleetMeans.computeIfAbsent(key, this::meanAtSpeedOne);
      if (others.isPresent()) {
        return others.get().times(slowness);
      }
    }
    return Outlook.assumed(basis.guessMicros() * slowness);
  }

  /**
   * Returns whether nodes have run this very kind, and each a few times with much the same result.
   */
  boolean isSteady() {
    boolean known = false;
    for (NodeView server : servers) {
      Outlook own = server.learned(basis.key()).orElse(null);
      if (own != null && (own.samples() < RUNS_THAT_SHOW_A_SPREAD || !RunTimeBasis.isSteady(own))) {
        return false;
      }
      known |= own != null;
    }
    return known;
  }

  /** A node that was slow once, as on its first run, would otherwise never be asked again. */
  private static boolean deservesAnotherTry(Outlook own) {
    return own.mean() < BRIEF_MICROS && own.age() > triedEvery(own);
  }

  private static double triedEvery(Outlook own) {
    return Math.max(BRIEF_MICROS, RUN_TIMES_BETWEEN_TRIES * own.mean());
  }

  /** Returns a better figure from a node that has run the job more recently, if there is one. */
  private Outlook optimistic(Outlook own, String key, double slowness) {
    return servers.stream()
        .flatMap(
            other ->
                basis
                    .runTime(other.learned(key))
                    .map(figure -> figure.times(other.profile().speed() * slowness))
                    .stream())
        .filter(figure -> figure.age() < own.age() - triedEvery(own) && figure.mean() < own.mean())
        .min(Comparator.comparingDouble(Outlook::mean))
        .orElse(own);
  }

  private Optional<Outlook> meanAtSpeedOne(String key) {
    List<Outlook> known = new ArrayList<>();
    for (NodeView server : servers) {
      basis
          .runTime(server.learned(key))
          .ifPresent(runTime -> known.add(runTime.times(server.profile().speed())));
    }
    return Outlook.average(known);
  }
}
