package dev.edgewise.node.core.gang;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.model.node.NodeProfile;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** SPIN over every device, for a fleet whose tenants own no cells. */
public final class SharedGangPlacer implements GangPlacer {
  private static final String OTHER_JOBS = "ordinary jobs on ";

  private final SpinPool pool;
  private final Duration reserveAfter;

  public SharedGangPlacer(Duration reserveAfter) {
    this.pool = new SpinPool(reserveAfter);
    this.reserveAfter = reserveAfter;
  }

  @Override
  public Optional<String> refusal(String tenant, JobSpec gang, List<NodeProfile> nodes) {
    return gang.priority() == null
        ? shortage(gang, nodes)
        : Optional.of("priority ranks gangs within a tenant's cells, and no cells are configured");
  }

  @Override
  public Plan plan(Snapshot snapshot) {
    List<NodeProfile> nodes = snapshot.hosts().stream().map(Host::profile).toList();
    Plan plan = Plan.empty();
    pool.decide(
            snapshot.now(),
            nodes.stream()
                .map(node -> new SpinPool.Machine(node.name(), node.site(), node.devices()))
                .toList(),
            holds(snapshot),
            snapshot.waiting().stream()
                .map(
                    gang ->
                        new SpinPool.Entry(
                            gang,
                            nodes.stream()
                                .filter(node -> node.objection(gang.spec()).isEmpty())
                                .map(NodeProfile::name)
                                .collect(Collectors.toSet())))
                .toList())
        .forEach((id, places) -> plan.starts().put(id, new Grant(places, null)));
    Map<String, Request> gangs = snapshot.gangsById();
    for (Request gang : snapshot.waiting()) {
      pool.whyWaiting(
              gang.id(),
              snapshot.now(),
              id ->
                  gangs.containsKey(id)
                      ? gangs.get(id).nameFor(gang.tenant())
                      : id.substring(0, id.lastIndexOf('/')))
          .or(() -> shortage(gang.spec(), nodes).map(lack -> "for more nodes to be up: " + lack))
          .ifPresent(reason -> plan.reasons().put(gang.id(), reason));
    }
    return plan;
  }

  private Map<String, SpinPool.Hold> holds(Snapshot snapshot) {
    Map<String, SpinPool.Hold> holds = new LinkedHashMap<>();
    Set<SpinPool.Device> taken = new HashSet<>();
    for (Holder holder : snapshot.holders()) {
      List<SpinPool.Device> devices =
          holder.grant().places().stream()
              .flatMap(
                  place ->
                      place.devices().stream().map(id -> new SpinPool.Device(place.node(), id)))
              .filter(taken::add)
              .toList();
      holds.put(holder.gang().id(), new SpinPool.Hold(devices, holder.since(), holder.estimate()));
    }
    // Busy slots are avoided until a gang has waited too long. Then it takes them all the same.
    if (snapshot.waiting().stream()
        .allMatch(gang -> snapshot.now() - gang.since() < reserveAfter.toMillis())) {
      for (Host host : snapshot.hosts()) {
        host.backlogs()
            .forEach(
                (id, backlog) -> {
                  SpinPool.Device device = new SpinPool.Device(host.profile().name(), id);
                  if (!taken.contains(device)) {
                    holds.put(
                        OTHER_JOBS + device.machine() + "/" + id,
                        new SpinPool.Hold(List.of(device), snapshot.now(), backlog));
                  }
                });
      }
    }
    return holds;
  }

  private static Optional<String> shortage(JobSpec gang, List<NodeProfile> nodes) {
    int room =
        nodes.stream()
            .filter(node -> node.objection(gang).isEmpty())
            .mapToInt(node -> node.devices().size() / gang.devicesEach())
            .sum();
    if (room >= gang.worldSize()) {
      return Optional.empty();
    }
    return Optional.of(
        "the nodes have room for %d of its %d workers".formatted(room, gang.worldSize())
            + nodes.stream()
                .flatMap(
                    node ->
                        node.objection(gang).map(why -> "; " + node.name() + " " + why).stream())
                .limit(3)
                .collect(Collectors.joining()));
  }
}
