package dev.edgewise.algorithms.hived;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a tenant owns, as it sees it: cells without addresses. A snapshot. */
public record TenantView(String tenant, List<Pool> pools) {
  /**
   * The tenant's cells in one chain, or one pinned cell. A gang stays within one pool.
   *
   * @param name the chain's, or the pinned cell's id
   */
  public record Pool(String name, boolean pinned, String deviceType, List<OwnedCell> cells) {
    public Stream<Device> devices() {
      return cells.stream()
          .flatMap(cell -> cell.nodes().stream())
          .flatMap(node -> node.devices().stream());
    }
  }

  /** A preassigned cell, whose nodes lie together. One smaller than a node counts as one node. */
  public record OwnedCell(String type, List<Node> nodes) {}

  /** Devices that are on one machine. */
  public record Node(List<Device> devices) {}

  /**
   * A virtual device. Opportunistic gangs do not show, since they give way.
   *
   * @param id unique within the tenant, and the same for as long as its entry in the layout is
   * @param gang the tenant's guaranteed gang that has reserved it, or else runs on it
   * @param healthy false if it is on a bad node, or only bad nodes are left for it
   */
  public record Device(int id, @Nullable String gang, boolean healthy) {
    /** Any set of usable devices of one pool can be allocated together. */
    public boolean usable() {
      return gang == null && healthy;
    }
  }
}
