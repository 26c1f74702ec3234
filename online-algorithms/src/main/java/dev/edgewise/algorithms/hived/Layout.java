package dev.edgewise.algorithms.hived;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The hardware and what each tenant owns of it. A layout that exists is valid: all tenants can use
 * all their cells at once. Otherwise an {@link IllegalArgumentException} says why not.
 */
public record Layout(List<Hardware> hardware, List<Tenant> tenants) {
  public static final int MAX_DEVICES = 65_536;

  /**
   * A physical cell. Those at the top that have one type form a chain, which is named after it.
   *
   * @param address a node's name, which is required, or a device's index, by default its position
   * @param pinnedId the name by which one tenant may own this very cell
   * @param children all of them, or none if there is nothing to say about them
   */
  public record Hardware(
      CellType type, @Nullable String address, @Nullable String pinnedId, List<Hardware> children) {
    public Hardware {
      children = List.copyOf(children);
      if (children.isEmpty()
          ? type.holdsNodes() && !type.isNode()
          : children.size() != type.children()) {
        throw new IllegalArgumentException(
            "a %s has %d children, but %d are listed"
                .formatted(type.name(), type.children(), children.size()));
      }
      if (!children.stream().allMatch(child -> child.type().equals(type.child()))) {
        throw new IllegalArgumentException("a " + type.name() + " has a child of another type");
      }
      if (type.isNode() && (address == null || address.isBlank())) {
        throw new IllegalArgumentException("a " + type.name() + " is a node, and needs an address");
      }
      if (type.child() == null && address != null && !address.matches("\\d{1,9}")) {
        throw new IllegalArgumentException(
            "a device's address is its index, a whole number, not '" + address + "'");
      }
    }
  }

  /** So many cells of one type, anywhere in a chain. */
  public record Share(CellType chain, CellType type, int cells) {
    public Share {
      if (cells < 0 || !chain.at(type.level()).equals(type)) {
        throw new IllegalArgumentException(
            "the chain %s cannot give %d cells of %s".formatted(chain.name(), cells, type.name()));
      }
    }
  }

  /** A virtual cluster. */
  public record Tenant(String name, List<Share> shares, List<String> pinnedIds) {
    public Tenant {
      shares = List.copyOf(shares);
      pinnedIds = List.copyOf(pinnedIds);
    }
  }

  public Layout {
    hardware = List.copyOf(hardware);
    tenants = List.copyOf(tenants);
    CellCluster.build(hardware, tenants);
  }

  /** Returns the addresses of all nodes, in the order given. */
  public List<String> nodes() {
    return List.copyOf(cluster().nodes().keySet());
  }

  CellCluster cluster() {
    return CellCluster.build(hardware, tenants);
  }
}
