package dev.edgewise.algorithms.hived;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which gangs run on, or have reserved, which physical devices. */
final class DeviceHoldings {
  /*
   * HiveD's device states are the four combinations of CellTree.running and reserved: Free, Used,
   * Reserving (both) and Reserved. A gang first reserves all its devices, and runs once no other gang
   * does on any of them. A victim keeps its devices until it is released, so cancelling a reservation
   * has nothing to give back.
   */

  /** The pool is null for an opportunistic gang. */
  private record Holding(
      Allocation allocation, List<CellTree> devices, @Nullable VirtualPool pool) {}

  private final Map<String, Holding> byGang = new LinkedHashMap<>();

  boolean contains(String gangId) {
    return byGang.containsKey(gangId);
  }

  /**
   * Reserves devices, which a guaranteed gang has bound. A gang that had reserved one of them loses
   * its whole reservation.
   */
  void reserve(GangRequest gang, List<List<CellTree>> devicesByMember, @Nullable VirtualPool pool) {
    List<CellTree> devices = devicesByMember.stream().flatMap(List::stream).toList();
    byGang.put(gang.id(), new Holding(Allocation.of(gang, devicesByMember), devices, pool));
    Set<String> displaced = new LinkedHashSet<>();
    for (CellTree device : devices) {
      if (device.reserved != null) {
        displaced.add(device.reserved.id());
      }
      device.reserved = gang;
    }
    displaced.forEach(this::release);
  }

  /** Starts a gang that has reserved, if its victims are gone. */
  Outcome advance(String gangId) {
    Holding holding = requireNonNull(byGang.get(gangId));
    GangRequest gang = holding.allocation().gang();
    List<String> victims =
        holding.devices().stream()
            .flatMap(device -> Stream.ofNullable(device.running))
            .map(GangRequest::id)
            .filter(id -> !id.equals(gangId))
            .distinct()
            .toList();
    if (!victims.isEmpty()) {
      return new Outcome.Preempt(
          holding.allocation(),
          victims,
          "its devices are reserved, and gangs of lower priority must stop first: "
              + victims.size());
    }
    for (CellTree device : holding.devices()) {
      if (device.running == null) {
        device.running = gang;
        device.reserved = null;
        device.addToCounts(0, gang.guaranteed() ? 0 : 1);
      }
    }
    return new Outcome.Bind(
        holding.allocation(),
        holding.pool() == null
            ? "it borrows idle devices, which their owner may take back"
            : "it is guaranteed in the cells of tenant %s in %s"
                .formatted(gang.tenant(), holding.pool().name()));
  }

  void release(String gangId) {
    Holding holding = byGang.remove(gangId);
    if (holding == null) {
      return;
    }
    for (CellTree device : holding.devices()) {
      if (device.reserved != null && device.reserved.id().equals(gangId)) {
        device.reserved = null;
      }
      if (device.running != null && device.running.id().equals(gangId)) {
        device.addToCounts(0, device.running.guaranteed() ? 0 : -1);
        device.running = null;
      }
      if (holding.pool() != null && device.twin != null) {
        holding.pool().unbindIfIdle(device.twin);
      }
    }
  }

  int borrowedBy(String tenant) {
    return byGang.values().stream()
        .map(holding -> holding.allocation().gang())
        .filter(gang -> !gang.guaranteed() && gang.tenant().equals(tenant))
        .mapToInt(GangRequest::devices)
        .sum();
  }
}
