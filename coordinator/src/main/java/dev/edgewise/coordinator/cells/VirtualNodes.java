package dev.edgewise.coordinator.cells;

import dev.edgewise.algorithms.hived.TenantView;
import dev.edgewise.algorithms.spin.Span;
import dev.edgewise.node.core.gang.GangPlacer;
import dev.edgewise.node.core.gang.SpinPool;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/**
 * One pool of a tenant's cells as SPIN sees it: each virtual node a machine, and each cell a site.
 */
final class VirtualNodes {
  private final List<SpinPool.Machine> healthy = new ArrayList<>();
  private final Map<String, List<SpinPool.Device>> byGang = new LinkedHashMap<>();

  VirtualNodes(TenantView.Pool pool) {
    for (int cell = 0; cell < pool.cells().size(); cell++) {
      for (TenantView.Node node : pool.cells().get(cell).nodes()) {
        String name = Integer.toString(healthy.size());
        healthy.add(
            new SpinPool.Machine(
                name,
                Integer.toString(cell),
                node.devices().stream()
                    .filter(TenantView.Device::healthy)
                    .map(TenantView.Device::id)
                    .toList()));
        for (TenantView.Device device : node.devices()) {
          if (device.gang() != null) {
            byGang
                .computeIfAbsent(device.gang(), unused -> new ArrayList<>())
                .add(new SpinPool.Device(name, device.id()));
          }
        }
      }
    }
  }

  /**
   * Separate cells may well be bound to one site, so they count as no worse than separate nodes.
   */
  static GangPlacer.Request asSeenWithinCells(GangPlacer.Request gang) {
    long spread = gang.estimate(Span.SEVERAL_NODES);
    return new GangPlacer.Request(
        gang.id(),
        gang.tenant(),
        gang.spec(),
        gang.since(),
        Map.of(
            Span.ONE_NODE,
            gang.estimate(Span.ONE_NODE),
            Span.SEVERAL_NODES,
            spread,
            Span.SEVERAL_SITES,
            spread));
  }

  List<SpinPool.Machine> healthy() {
    return healthy;
  }

  Set<String> names() {
    return healthy.stream().map(SpinPool.Machine::name).collect(Collectors.toSet());
  }

  Map<String, SpinPool.Hold> holds(
      BiFunction<String, List<SpinPool.Device>, SpinPool.Hold> holdOf) {
    Map<String, SpinPool.Hold> holds = new LinkedHashMap<>();
    byGang.forEach((gang, devices) -> holds.put(gang, holdOf.apply(gang, devices)));
    return holds;
  }
}
