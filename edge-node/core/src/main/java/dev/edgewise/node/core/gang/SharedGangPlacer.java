package dev.edgewise.node.core.gang;

import dev.edgewise.algorithms.ondisc.internal.Request;
import dev.edgewise.api.JobSpec;
import dev.edgewise.learning.consolidation.Host;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.node.model.node.NodeProfile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** SPIN over every device, for a fleet whose tenants own no cells. */
public final class SharedGangPlacer implements GangPlacer {
  private static final String OTHER_JOBS = "ordinary jobs on ";
  private static final String OTHER_GANG = "another gang on ";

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
    Map<String, Request> gangs = snapshot.gangsById();
    Map<String, SpinPool.Hold> holds = holds(snapshot);
    Plan plan = Plan.empty();
    pool.decide(
            snapshot.now(),
            nodes.stream()
                .map(node -> new SpinPool.Machine(node.name(), node.site(), node.devices()))
                .toList(),
            holds,
            entries(snapshot, nodes, holds.values()))
        .forEach((id, places) -> plan.starts().put(id, new Grant(places, null)));
    plan.starts().keySet().retainAll(gangs.keySet());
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

  /** Returns the waiting gangs, with the overdue ones of other controllers at their turns. */
  private List<SpinPool.Entry> entries(
      Snapshot snapshot, List<NodeProfile> nodes, Collection<SpinPool.Hold> holds) {
    List<Rival> rivals =
        snapshot.rivals().stream().filter(rival -> isOverdue(rival.gang(), snapshot)).toList();
    Map<NodeProfile, Integer> free =
        rivals.isEmpty() ? freeInSite(snapshot.site(), nodes, holds) : new HashMap<>();
    List<SpinPool.Entry> entries = new ArrayList<>();
    for (Request gang : snapshot.waiting()) {
      // A gang stays in the site while that has devices for it, where no cut link can reach it.
      Predicate<NodeProfile> suits =
          snapshot
              .withImageOf(gang.spec())
              .and(
                  node ->
                      node.isOpenTo(gang.tenant()) && node.gangObjection(gang.spec()).isEmpty());
      boolean stays = take(gang.spec(), free, suits);
      if (!stays && isOverdue(gang, snapshot) && shortage(gang.spec(), nodes).isEmpty()) {
        free.clear(); // They may be reserved for it.
      }
      entries.add(
          new SpinPool.Entry(
              gang,
              nodes.stream()
                  .filter(node -> !stays || node.site().equals(snapshot.site()))
                  .filter(suits)
                  .map(NodeProfile::name)
                  .collect(Collectors.toSet())));
    }
    int earliest = 0;
    for (Rival rival : rivals) {
      List<String> ids = entries.stream().map(entry -> entry.gang().id()).toList();
      int turn = Math.max(earliest, rival.behind() == null ? 0 : ids.indexOf(rival.behind()) + 1);
      entries.add(turn, new SpinPool.Entry(rival.gang(), rival.nodes()));
      earliest = turn + 1;
    }
    return entries;
  }

  private static Map<NodeProfile, Integer> freeInSite(
      String site, List<NodeProfile> nodes, Collection<SpinPool.Hold> holds) {
    Map<String, Integer> held = new HashMap<>();
    holds.forEach(
        hold -> hold.devices().forEach(device -> held.merge(device.machine(), 1, Integer::sum)));
    Map<NodeProfile, Integer> free = new LinkedHashMap<>();
    nodes.stream()
        .filter(node -> node.site().equals(site))
        .forEach(node -> free.put(node, node.devices().size() - held.getOrDefault(node.name(), 0)));
    return free;
  }

  /** Deducts the gang's devices from those that are free on each node, if there are enough. */
  private static boolean take(
      JobSpec gang, Map<NodeProfile, Integer> free, Predicate<NodeProfile> suits) {
    Map<NodeProfile, Integer> left = new LinkedHashMap<>(free);
    int unseated = gang.worldSize();
    for (Map.Entry<NodeProfile, Integer> node : left.entrySet()) {
      if (node.getValue() > 0 && suits.test(node.getKey())) {
        int seated = Math.min(unseated, node.getValue() / gang.devicesEach());
        node.setValue(node.getValue() - seated * gang.devicesEach());
        unseated -= seated;
      }
    }
    if (unseated == 0) {
      free.putAll(left);
    }
    return unseated == 0;
  }

  private Map<String, SpinPool.Hold> holds(Snapshot snapshot) {
    Map<String, SpinPool.Hold> holds = new LinkedHashMap<>();
    Set<SpinPool.Device> taken = new HashSet<>();
    for (Holder holder : snapshot.holders()) {
      List<SpinPool.Device> devices = holder.grant().devices().filter(taken::add).toList();
      holds.put(holder.gang().id(), new SpinPool.Hold(devices, holder.since(), holder.estimate()));
    }
    // Busy slots are avoided until a gang has waited too long. Then it takes them all the same.
    boolean avoidsJobs = snapshot.waiting().stream().noneMatch(gang -> isOverdue(gang, snapshot));
    for (Host host : snapshot.hosts()) {
      for (int id : host.profile().devices()) {
        SpinPool.Device device = new SpinPool.Device(host.profile().name(), id);
        Long claim = host.claims().get(id);
        Long busy = claim == null && avoidsJobs ? host.backlogs().get(id) : claim;
        if (busy != null && !taken.contains(device)) {
          holds.put(
              (claim == null ? OTHER_JOBS : OTHER_GANG) + device.machine() + "/" + id,
              new SpinPool.Hold(List.of(device), snapshot.now(), busy));
        }
      }
    }
    return holds;
  }

  private boolean isOverdue(Request gang, Snapshot snapshot) {
    return snapshot.now() - gang.since() >= reserveAfter.toMillis();
  }

  private static Optional<String> shortage(JobSpec gang, List<NodeProfile> nodes) {
    int room = nodes.stream().mapToInt(node -> node.roomFor(gang)).sum();
    if (room >= gang.worldSize()) {
      return Optional.empty();
    }
    return Optional.of(
        "the nodes have room for %d of its %d workers".formatted(room, gang.worldSize())
            + nodes.stream()
                .flatMap(
                    node ->
                        node
                            .gangObjection(gang)
                            .map(why -> "; " + node.name() + " " + why)
                            .stream())
                .limit(3)
                .collect(Collectors.joining()));
  }
}
