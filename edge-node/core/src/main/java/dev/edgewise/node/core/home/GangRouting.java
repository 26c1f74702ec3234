package dev.edgewise.node.core.home;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.peers.NodeView;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Chooses the node that places and runs a gang. */
public final class GangRouting {
  private final @Nullable String coordinator;
  private final Supplier<List<NodeView>> servers;

  /** The supplier lists every known node, this one first. */
  public GangRouting(@Nullable String coordinator, Supplier<List<NodeView>> servers) {
    this.coordinator = coordinator;
    this.servers = servers;
  }

  /**
   * Returns whether the job needs a gang controller. One that does not is placed like any other.
   */
  boolean needsController(JobSpec job) {
    return job.workers() != null;
  }

  /** Returns a fleet's coordinator, or else the first node by name that is up. */
  Optional<NodeView> controller(JobSpec gang) {
    return servers.get().stream()
        .filter(
            server ->
                server.unavailable().isEmpty()
                    && (coordinator == null || coordinator.equals(server.profile().name())))
        .min(Comparator.comparing(server -> server.profile().name()));
  }

  Placer.Placement place(JobSpec gang) {
    PlacementDecision decision = new PlacementDecision("spin-portfolio", List.of(), 0, List.of());
    NodeView controller = controller(gang).orElse(null);
    if (controller == null) {
      return new Placer.Unplaced(
          coordinator == null
              ? "no node can take it now"
              : "gangs need the coordinator, " + coordinator + ", which is down or stopping",
          decision);
    }
    NodeProfile node = controller.profile();
    return node.protocol()
        .objection(gang)
        .<Placer.Placement>map(
            why -> new Placer.Unplaced("gangs need " + node.name() + ", which " + why, decision))
        .orElseGet(() -> new Placer.Placed(controller, null, 0, 1, null, decision));
  }
}
