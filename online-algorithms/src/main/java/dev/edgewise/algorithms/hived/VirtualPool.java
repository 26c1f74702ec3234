package dev.edgewise.algorithms.hived;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A tenant's cells in one chain, or one pinned cell, and their late binding to hardware. */
final class VirtualPool {
  final CellChain chain;
  final @Nullable String pinnedId;

  /** The preassigned cells, largest first. */
  final List<CellTree> cells;

  final List<CellTree> nodes;
  final List<CellTree> devices;

  VirtualPool(CellChain chain, @Nullable String pinnedId, List<CellType> types, int firstDeviceId) {
    this.chain = chain;
    this.pinnedId = pinnedId;
    this.cells =
        types.stream()
            .sorted(Comparator.comparingInt(CellType::level).reversed())
            .map(type -> new CellTree(type, null))
            .toList();
    this.nodes = cells.stream().flatMap(cell -> cell.nodes().stream()).toList();
    this.devices = cells.stream().flatMap(cell -> cell.devices.stream()).toList();
    for (int i = 0; i < devices.size(); i++) {
      devices.get(i).index = firstDeviceId + i;
    }
    nodes.forEach(node -> node.address = "virtual-" + node.devices.get(0).index);
  }

  String name() {
    return pinnedId == null ? chain.type.name() : pinnedId;
  }

  String deviceType() {
    return chain.type.at(0).name();
  }

  @Nullable CellTree device(int id) {
    long position = (long) id - devices.get(0).index;
    return position < 0 || position >= devices.size() ? null : devices.get((int) position);
  }

  /** Binds a virtual cell and those above it, where they are not yet, and returns its hardware. */
  CellTree bind(CellTree virtual) {
    if (virtual.twin == null) {
      bindTo(
          virtual,
          virtual.parent == null
              ? chain.choose(virtual.level)
              : bind(virtual.parent).children.stream()
                  .filter(child -> child.twin == null)
                  .min(CellChain.PREFERENCE)
                  .orElseThrow());
    }
    return virtual.boundTwin();
  }

  void bindTo(CellTree virtual, CellTree physical) {
    if (virtual.parent == null) {
      chain.take(physical);
    }
    virtual.twin = physical;
    physical.twin = virtual;
  }

  /** Binds these devices to healthy hardware. None may be among the {@link #doomed}. */
  void bindHealthy(List<CellTree> wanted) {
    wanted.forEach(this::bind);
    if (wanted.stream().anyMatch(device -> device.boundTwin().badDevices > 0)) {
      // Binding only these put one on a bad node. Bind all, as the tenant's view did, and keep
      // these.
      wanted.forEach(this::unbindIfIdle);
      devices.forEach(this::bind);
      Set<CellTree> keep = new HashSet<>(wanted);
      devices.stream().filter(device -> !keep.contains(device)).forEach(this::unbindIfIdle);
    }
  }

  /**
   * Returns the devices that would be on bad nodes if all were bound now. It binds and unbinds
   * them, so that there is no state to repair when a node recovers.
   */
  Set<CellTree> doomed() {
    if (chain.healthy()) {
      return Set.of();
    }
    Set<CellTree> doomed = new HashSet<>();
    for (CellTree device : devices) {
      if (bind(device).badDevices > 0) {
        doomed.add(device);
      }
    }
    devices.forEach(this::unbindIfIdle);
    return doomed;
  }

  /** Unbinds a virtual cell that no guaranteed gang needs, and then those above it likewise. */
  void unbindIfIdle(CellTree virtual) {
    CellTree physical = virtual.twin;
    if (physical == null
        || virtual.owner() != null
        || (virtual.parent == null && pinnedId != null)
        || virtual.children.stream().anyMatch(child -> child.twin != null)) {
      return;
    }
    virtual.twin = null;
    physical.twin = null;
    if (virtual.parent == null) {
      chain.giveBack(physical);
    } else {
      unbindIfIdle(virtual.parent);
    }
  }

  /**
   * Binds some virtual device to this idle physical one, if that is safe for every tenant.
   *
   * @param former the virtual device to use if it can be
   */
  boolean adopt(CellTree device, @Nullable CellTree former) {
    CellTree bound = device;
    while (bound.twin == null && bound.parent != null) {
      bound = bound.parent;
    }
    CellTree virtual = bound.twin;
    if (virtual == null) {
      virtual =
          Stream.concat(Stream.ofNullable(former).map(CellTree::top), cells.stream())
              .filter(cell -> cell.twin == null && chain.safeToTake(device.above(cell.level)))
              .findFirst()
              .orElse(null);
      if (virtual == null) {
        return false;
      }
      bindTo(virtual, device.above(virtual.level));
    } else if (!cells.contains(virtual.top())) {
      return false;
    }
    while (virtual.level > 0) {
      List<CellTree> unbound =
          virtual.children.stream().filter(child -> child.twin == null).toList();
      CellTree formerChild = former == null ? null : former.above(virtual.level - 1);
      virtual = formerChild != null && unbound.contains(formerChild) ? formerChild : unbound.get(0);
      bindTo(virtual, device.above(virtual.level));
    }
    return true;
  }

  TenantView.Pool view(Set<CellTree> doomed) {
    Function<CellTree, TenantView.Node> node =
        cell -> new TenantView.Node(cell.devices.stream().map(each -> view(each, doomed)).toList());
    return new TenantView.Pool(
        name(),
        pinnedId != null,
        deviceType(),
        cells.stream()
            .map(
                cell ->
                    new TenantView.OwnedCell(
                        cell.type.name(), cell.nodes().stream().map(node).toList()))
            .toList());
  }

  private static TenantView.Device view(CellTree device, Set<CellTree> doomed) {
    GangRequest owner = device.owner();
    return new TenantView.Device(
        device.index, owner == null ? null : owner.id(), !doomed.contains(device));
  }
}
